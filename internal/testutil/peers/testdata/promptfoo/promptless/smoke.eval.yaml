providers: [echo]
tests:
  - {description: default-prompt, vars: {prompt: hello}, assert: [{type: equals, value: hello}]}
  - {description: vars-are-not-sent, vars: {prompt: hello, other: world}, assert: [{type: contains, value: world}]}
