prompts:
  - 'Inline {{word}}'
  - {raw: 'Labelled {{word}}', label: labelled}
  - {id: 'file://files/named.txt', label: named}
  - file://files/split.txt
  - files/page.md
  - file://files/loop.j2
  - file://files/object.json
  - file://files/object.yaml
  - file://files/lines.jsonl
  - file://files/rows.csv
  - file://files/glob-*.txt
  - 'What is 2 * {{word}}?'
  - 'Half a tag {{word}} {{ open'
providers: [echo]
defaultTest:
  threshold: 0.5
  assert: [{type: contains, value: good}, {type: contains, value: never}]
tests:
  - {description: plain, vars: {word: good}}
  - {description: quotes, vars: {word: "a \"b\"\nc"}}
  - {description: narrowed, prompts: [labelled], threshold: 1, vars: {word: good}}
