# Kept by evals init, generate, update and prune. Commit it.
version: 1
targets:
  - id: command:ship
    kind: command
    path: .claude/commands/ship.md
    content_hash: 1f27d5de5230671e614acb7b28fd1e0432ad51f129fa1eed1d13dfd9e1809fa6
    eval_files: []
    parts:
      name: af5570f5a1810b7a
      description: 4bff8ffd73746431
      settings: 370df2a3f4b1826c
      instructions: 626ebd01b7304c20
      comments: af5570f5a1810b7a
  - id: hook:cursor-workspace
    kind: hook
    path: .cursor/hooks.json
    content_hash: ca0d188d7cb304a8f3861af5e38fbd747a9802310480f96a6b6b83dc509df174
    eval_files: []
    parts:
      name: af5570f5a1810b7a
      description: af5570f5a1810b7a
      settings: af5570f5a1810b7a
      instructions: a8e95bccae14d2c8
      comments: af5570f5a1810b7a
  - id: skill:pdf
    kind: skill
    path: skills/pdf/SKILL.md
    content_hash: 0b2e603f60735b07b85cf00a97d2d6bfa3872782fd6b413e10af385e110a50fa
    eval_files:
      - skills/pdf/evals/evals.json
    parts:
      name: f890626d5646fa9c
      description: 30923ddcd0898136
      settings: efada07f9e39119e
      instructions: 5a2de16eaaad487c
      comments: af5570f5a1810b7a
