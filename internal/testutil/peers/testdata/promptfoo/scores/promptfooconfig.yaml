prompts: ['red green']
providers: [echo]
assertionTemplates:
  red: {type: contains, value: red}
  blue: {type: contains, value: blue}
tests:
  - {description: every, assert: [&red {type: contains, value: red}, {type: contains, value: green, metric: hue}]}
  - {description: one-fails, assert: [*red, &blue {type: contains, value: blue}]}
  - {description: ref, assert: [{$ref: '#/assertionTemplates/red'}]}
  - {description: ref-miss, assert: [{$ref: '#/assertionTemplates/blue'}]}
  - {description: ref-file-miss, assert: [{$ref: 'shared.yaml#/pink'}]}
  - {description: threshold-met, threshold: 0.5, assert: [*red, *blue]}
  - {description: threshold-missed, threshold: 0.51, assert: [*red, *blue]}
  - {description: threshold-zero, threshold: 0, assert: [*blue]}
  - {description: threshold-above-one, threshold: 1.5, assert: [*red]}
  - {description: heavy-pass, threshold: 0.75, assert: [{type: contains, value: red, weight: 3}, *blue]}
  - {description: heavy-fail, threshold: 0.3, assert: [*red, {type: contains, value: blue, weight: 3}]}
  - {description: weight-no-threshold, assert: [{type: contains, value: red, weight: 99}, *blue]}
  - {description: weightless, assert: [*red, {type: contains, value: blue, weight: 0}]}
  - {description: weightless-adds-nothing, threshold: 0.4, assert: [{type: contains, value: red, weight: 0}, *blue]}
  - {description: only-weightless, assert: [{type: contains, value: blue, weight: 0}]}
  - {description: negated-score, threshold: 1, assert: [*red, {type: not-contains, value: blue}]}
  - {description: negated-score-miss, threshold: 0.6, assert: [*red, {type: not-contains, value: red}]}
  - {description: set, assert: [{type: assert-set, assert: [*red, *red]}]}
  - {description: set-one-fails, assert: [{type: assert-set, assert: [*red, *blue]}]}
  - {description: set-threshold, assert: [{type: assert-set, threshold: 0.5, assert: [*red, *blue]}]}
  - {description: set-threshold-missed, assert: [{type: assert-set, threshold: 0.5, assert: [*red, *blue, *blue]}]}
  - {description: set-beside-failure, assert: [{type: assert-set, threshold: 0.5, assert: [*red, *blue]}, *blue]}
  - {description: set-score, threshold: 0.75, assert: [{type: assert-set, assert: [*red, *blue]}, *red]}
  - {description: set-score-missed, threshold: 0.8, assert: [{type: assert-set, threshold: 0.5, assert: [*red, *blue]}, *red]}
  - {description: set-weight, threshold: 0.7, assert: [{type: assert-set, weight: 3, assert: [*red]}, *blue]}
  - {description: set-weight-missed, threshold: 0.3, assert: [{type: assert-set, weight: 3, assert: [*blue]}, *red]}
  - {description: ready-answer, providerOutput: blue, assert: [*blue]}
  - {description: ready-answer-miss, providerOutput: blue, assert: [*red]}
  - {description: ready-object, providerOutput: {a: 1}, assert: [{type: is-json}]}
  - {description: no-assertions, vars: {a: 1}}
