prompts: ['file://hooks.py:make_prompt']
providers:
  - {id: 'file://hooks.py', config: {mark: ''}}
defaultTest:
  vars: {text: 'red green'}
tests:
  - {description: expression, assert: [{type: python, value: "'red' in output"}]}
  - {description: expression-miss, assert: [{type: python, value: 'len(output) > 99'}]}
  - {description: body, assert: [{type: python, value: "words = output.split()\nif len(words) == 2:\n    return True\nreturn False\n"}]}
  - {description: imports, vars: {text: '{"n": 4}'}, assert: [{type: python, value: "json.loads(output)['n'] == 4"}]}
  - {description: context-miss, vars: {n: 3}, assert: [{type: python, value: "context['vars']['n'] == 4"}]}
  - {description: score, assert: [{type: python, value: '0.1'}]}
  - {description: score-zero, assert: [{type: python, value: '0.0'}]}
  - {description: score-threshold-missed, assert: [{type: python, value: '0.4', threshold: 0.5}]}
  - {description: result, assert: [{type: python, value: "{'pass': True, 'score': 0.2, 'reason': 'ok'}"}]}
  - {description: result-miss, assert: [{type: python, value: "{'pass': False, 'score': 1, 'reason': 'no'}"}]}
  - {description: result-under-threshold, assert: [{type: python, value: "{'pass': True, 'score': 0.2, 'reason': 'ok'}", threshold: 0.5}]}
  - {description: raises, assert: [{type: python, value: '1 / 0'}]}
  - {description: negated, assert: [{type: not-python, value: "output == ''"}]}
  - {description: negated-hit, assert: [{type: not-python, value: "output != ''"}]}
  - {description: file, assert: [{type: python, value: 'file://hooks.py'}]}
  - {description: file-function-miss, assert: [{type: python, value: 'file://hooks.py:is_blue'}]}
  - {description: transform, provider: echo, options: {transform: 'file://hooks.py'}, assert: [{type: equals, value: RED GREEN}]}
  - {description: variable-miss, vars: {text: 'file://hooks.py', n: 3}, assert: [{type: contains, value: red}]}
