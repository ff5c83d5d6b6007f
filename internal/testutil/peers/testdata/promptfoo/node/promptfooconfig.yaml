prompts: ['{{text}}']
providers: [echo]
defaultTest:
  vars: {text: 'red green'}
tests:
  - {description: expression, assert: [{type: javascript, value: "output.includes('red')"}]}
  - {description: expression-miss, assert: [{type: javascript, value: 'output.length > 99'}]}
  - {description: statements, assert: [{type: javascript, value: "const w = output.split(' '); w.length === 2"}]}
  - {description: body, assert: [{type: javascript, value: "const w = output.split(' ');\nreturn w[1] === 'green';\n"}]}
  - {description: body-no-return, assert: [{type: javascript, value: "const w = 1;\nw === 1;\n"}]}
  - {description: context, vars: {n: 3}, assert: [{type: javascript, value: 'context.vars.n === 3 && context.prompt === output'}]}
  - {description: config-miss, assert: [{type: javascript, value: 'output.length < context.config.most', config: {most: 3}}]}
  - {description: templated-miss, vars: {n: 3}, assert: [{type: javascript, value: 'output.length === {{n}}'}]}
  - {description: score, assert: [{type: javascript, value: '0.1'}]}
  - {description: score-zero, assert: [{type: javascript, value: 'output.length * 0'}]}
  - {description: score-threshold, assert: [{type: javascript, value: '0.5', threshold: 0.5}]}
  - {description: score-threshold-missed, assert: [{type: javascript, value: '0.4', threshold: 0.5}]}
  - {description: score-in-mean, threshold: 0.7, assert: [{type: javascript, value: '0.3'}, {type: contains, value: red}]}
  - {description: score-above-one, threshold: 1.5, assert: [{type: javascript, value: '4'}, {type: contains, value: blue}]}
  - {description: result, assert: [{type: javascript, value: "({pass: true, score: 0, reason: 'ok'})"}]}
  - {description: result-miss, assert: [{type: javascript, value: "({pass: false, score: 1, reason: 'no'})"}]}
  - {description: returns-text, assert: [{type: javascript, value: output}]}
  - {description: throws, assert: [{type: javascript, value: 'JSON.parse(output).ok'}]}
  - {description: negated, assert: [{type: not-javascript, value: "output === ''"}]}
  - {description: negated-hit, assert: [{type: not-javascript, value: "output !== ''"}]}
  - {description: negated-throws, assert: [{type: not-javascript, value: 'JSON.parse(output).ok'}]}
  - {description: data-stays-data, vars: {text: "'); process.exit(0); ('`${1}`"}, assert: [{type: javascript, value: 'output.length < 9'}]}
  - {description: file, assert: [{type: javascript, value: 'file://checks.cjs'}]}
  - {description: file-function-miss, assert: [{type: javascript, value: 'file://checks.cjs:isBlue'}]}
  - {description: module-miss, assert: [{type: javascript, value: 'file://check.mjs'}]}
  - {description: computed-value, assert: [{type: contains, value: 'file://checks.cjs:lastWord'}]}
  - {description: transform, options: {transform: 'output.toUpperCase()'}, assert: [{type: equals, value: RED GREEN}]}
  - {description: transform-miss, options: {transform: 'output.toUpperCase()'}, assert: [{type: contains, value: red}]}
  - {description: transform-object, vars: {text: '{"n": 2}'}, options: {transform: 'JSON.parse(output)'}, assert: [{type: javascript, value: 'output.n === 2'}, {type: contains, value: '{"n":2}'}]}
  - {description: transform-file, options: {transform: 'file://checks.cjs:lastWord'}, assert: [{type: equals, value: green}]}
  - {description: transform-throws, options: {transform: 'JSON.parse(output)'}, assert: [{type: not-contains, value: blue}]}
  - {description: transform-one, assert: [{type: equals, value: red, transform: 'output.slice(0, 3)'}, {type: contains, value: green}]}
  - {description: transform-both-miss, options: {transform: 'output.slice(4)'}, assert: [{type: equals, value: red, transform: 'output.slice(0, 3)'}]}
  - {description: transform-vars, options: {transformVars: "({...vars, text: vars.text + ' blue'})"}, assert: [{type: contains, value: blue}]}
  - {description: variable, vars: {text: 'file://variable.cjs', n: 3}, assert: [{type: equals, value: 'text 3'}]}
  - {description: variable-miss, vars: {text: 'file://variable.cjs', n: 4}, assert: [{type: equals, value: 'text 3'}]}
  - {description: own-provider, provider: 'file://provider.cjs', assert: [{type: equals, value: 'red green'}]}
