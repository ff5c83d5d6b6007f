# The scripted endpoint replies with an account of the request.
prompts:
  - {raw: 'Only {{word}}', label: text}
  - {id: 'file://chat.json', label: json}
  - {id: 'file://chat.yaml', label: yaml}
  - {raw: "- role: system\n  content: Be brief.\n- role: user\n  content: {{word | dump}}", label: inline}
  - {id: 'file://history.j2', label: loop}
providers:
  - {id: 'openai:chat:ant', label: ant, config: {temperature: 0.5, max_tokens: 20}}
  - {id: 'openai:chat:bee', label: bee, prompts: [text, json], config: {temperature: 0, max_tokens: 99}}
defaultTest:
  vars: {past: [{q: 'One?', a: Yes.}, {q: 'Two?', a: No.}]}
  assert: [{type: contains, value: good}]
tests:
  - {description: plain, vars: {word: good}}
  - {description: quotes, vars: {word: "a \"b\"\nc"}}
  - {description: narrowed, providers: [bee], vars: {word: poor}}
