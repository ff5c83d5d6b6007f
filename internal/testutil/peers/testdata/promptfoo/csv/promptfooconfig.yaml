prompts: ['{{text}}']
providers: [echo]
tests: file://rows.csv
