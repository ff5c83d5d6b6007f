env: {TOWN: Lima}
prompts:
  - |
    {{ a }}|{{ b }}{% if user %}|{{ user.name | upper }} {{ user | dump }}{% endif %}
    {%- for row in rows %}|{{ loop.index }}={{ row.k }}{% endfor %}|{{ env.TOWN }}
providers: [echo]
defaultTest: file://defaults.yaml
scenarios:
  - config:
      - {vars: {a: sun, b: entry}}
      - {vars: {a: bad}, assert: [{type: contains, value: default}]}
    tests:
      - {description: scenario, assert: [{type: contains, value: Lima}]}
      - {description: scenario-test-wins, vars: {b: test}, assert: [{type: contains, value: '|test'}]}
tests:
  - {description: default-var, vars: {a: one}}
  - {description: default-assert, vars: {a: bad}, assert: [{type: contains, value: Lima}]}
  - {description: default-off, vars: {a: bad}, options: {disableDefaultAsserts: true}, assert: [{type: contains, value: Lima}]}
  - {description: override, vars: {a: one, b: two}}
  - {description: undefined-name, vars: {b: bad}}
  - {description: scalars, vars: {a: 1.50, b: true}}
  - {description: no-escaping, vars: {a: '<bad> & "c"'}}
  - {description: object, vars: {user: {name: Bo, tags: [x, 1]}}}
  - {description: object-printed, vars: {a: {k: 1}, b: bad}}
  - {description: list-of-objects, vars: {rows: [{k: x}, {k: bad}]}}
  - {description: list-of-numbers, vars: {a: [1, 2]}}
  - {description: expands, vars: {a: [good, bad]}}
  - {description: multiplies, vars: {a: [good, bad], b: [x, bad, z]}}
  - {description: unexpanded, vars: {a: [good, bad]}, options: {disableVarExpansion: true}}
  - {description: nested, vars: {a: '<{{b}}>', b: '{{c}}!', c: bad}}
  - {description: nested-filter, vars: {a: '{{ c | upper }}', c: bad}}
  - {description: nested-undefined, vars: {a: 'keep {{nobody}}'}}
  - {description: nested-half-tag, vars: {a: 'bad {% open'}}
  - {description: nested-dollar, vars: {a: '<{{c}}>', c: 'x$$y'}}
  - {description: final-newline, vars: {a: "one\n", b: "bad\n\n"}}
  - {description: text-file, vars: {a: 'file://data/good.txt'}}
  - {description: yaml-file, vars: {a: 'file://data/facts.yaml'}}
  - {description: json-file, vars: {a: 'file://data/facts.json'}}
  - {description: glob, vars: {a: 'file://data/*.txt'}}
  - {description: list-of-files, vars: {a: ['file://data/good.txt', 'file://data/poor.txt']}}
  - {description: file-in-assertion, vars: {a: 'file://data/good.txt'}, assert: [{type: starts-with, value: '{{a}}|'}]}
  - {description: vars-file, vars: data/facts.yaml}
  - {description: wrapped, vars: {a: one}, options: {prefix: 'bad {{a}} ', suffix: ' end'}}
  - {description: repeated, vars: {a: bad}, options: {repeat: 2}}
  - file://cases/*.yaml
  - file://cases/list.json
  - file://cases/lines.jsonl
