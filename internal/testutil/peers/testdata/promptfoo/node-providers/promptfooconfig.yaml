prompts:
  - file://prompts.cjs:text
  - file://prompts.cjs:chat
providers:
  - {id: 'file://provider.cjs', label: class, config: {mark: '!'}}
  - {id: 'exec: node command.cjs', label: command}
  - {id: echo, label: cut, transform: 'output.slice(0, 4)'}
defaultTest:
  assert: [{type: contains, value: good}]
tests:
  - {description: plain, vars: {word: good}}
  - {description: quotes, vars: {word: 'a "b" $(c)'}}
  - {description: provider-error, providers: [class], vars: {word: good, broken: true}}
