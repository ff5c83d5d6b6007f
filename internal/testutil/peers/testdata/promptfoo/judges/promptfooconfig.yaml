# The scripted judge looks up a rubric's [word] in the reply, where word=8 is 8 out of 10,
# and passes 5 or more. For factuality it answers with the reply's relation.
prompts: ['{{text}}']
providers: [echo]
defaultTest:
  vars: {text: 'tone=8 depth=6 wit=2'}
  options:
    provider: openai:chat:judge
tests:
  - {description: rubric, assert: [{type: llm-rubric, value: 'Has [tone]'}]}
  - {description: rubric-miss, assert: [{type: llm-rubric, value: 'Has [wit]'}]}
  - {description: rubric-template-miss, vars: {trait: wit}, assert: [{type: llm-rubric, value: 'Has [{{trait}}]'}]}
  - {description: rubric-file, assert: [{type: llm-rubric, value: 'file://rubric.txt'}]}
  - {description: rubric-threshold, assert: [{type: llm-rubric, value: 'Has [tone]', threshold: 0.7}]}
  - {description: rubric-threshold-missed, assert: [{type: llm-rubric, value: 'Has [depth]', threshold: 0.7}]}
  - {description: rubric-threshold-needs-pass, assert: [{type: llm-rubric, value: 'Has [wit]', threshold: 0.1}]}
  - {description: rubric-own-judge, assert: [{type: llm-rubric, value: 'Has [tone]', provider: 'openai:chat:harsh-judge'}]}
  - {description: rubric-test-judge, options: {provider: 'openai:chat:harsh-judge'}, assert: [{type: llm-rubric, value: 'Has [tone]'}]}
  - {description: rubric-no-verdict, assert: [{type: llm-rubric, value: 'Has [style]'}]}
  - {description: rubric-score, threshold: 0.55, assert: [{type: llm-rubric, value: 'Has [wit]'}, {type: contains, value: wit}]}
  - {description: rubric-score-missed, threshold: 0.9, assert: [{type: llm-rubric, value: 'Has [depth]'}, {type: contains, value: wit}]}
  - {description: rubric-prompt, options: {rubricPrompt: 'Grade {{output}} by {{rubric}}'}, assert: [{type: llm-rubric, value: 'Has [tone]'}]}
  - {description: not-rubric, assert: [{type: not-llm-rubric, value: 'Has [wit]'}]}
  - {description: not-rubric-hit, assert: [{type: not-llm-rubric, value: 'Has [tone]'}]}
  - {description: geval, assert: [{type: g-eval, value: 'Has [tone]'}]}
  - {description: geval-miss, assert: [{type: g-eval, value: 'Has [depth]'}]}
  - {description: geval-threshold, assert: [{type: g-eval, value: 'Has [wit]', threshold: 0.2}]}
  - {description: geval-mean, assert: [{type: g-eval, value: ['Has [tone]', 'Has [wit]'], threshold: 0.45}]}
  - {description: geval-mean-missed, assert: [{type: g-eval, value: ['Has [tone]', 'Has [wit]'], threshold: 0.55}]}
  - {description: not-geval-hit, assert: [{type: not-g-eval, value: 'Has [tone]'}]}
  - {description: fact-subset, vars: {text: relation=A}, assert: [&fact {type: factuality, value: The reference}]}
  - {description: fact-superset, vars: {text: relation=B}, assert: [*fact]}
  - {description: fact-disagrees, vars: {text: relation=D}, assert: [*fact]}
  - {description: not-fact-hit, vars: {text: relation=C}, assert: [{type: not-factuality, value: The reference}]}
  - {description: similar, vars: {text: red green blue pink}, options: &embed {provider: 'openai:embedding:words'}, assert: [{type: similar, value: red green blue}]}
  - {description: similar-miss, vars: {text: red green blue pink}, options: *embed, assert: [{type: similar, value: red green}]}
  - {description: similar-threshold, vars: {text: red green blue pink}, options: *embed, assert: [{type: similar, value: red green, threshold: 0.6}]}
  - {description: not-similar-hit, vars: {text: red green}, options: *embed, assert: [{type: not-similar, value: red green}]}
