ask: "YAML {{word}}"
n: 2
