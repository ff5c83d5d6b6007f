
---
version: 1
date: 2026-12-25T19:06:16Z
command: init
targets:
  - id: command:ship
    change: added
    content_hash: 1f27d5de5230671e614acb7b28fd1e0432ad51f129fa1eed1d13dfd9e1809fa6
  - id: hook:cursor-workspace
    change: added
    content_hash: ca0d188d7cb304a8f3861af5e38fbd747a9802310480f96a6b6b83dc509df174
  - id: skill:pdf
    change: added
    content_hash: 0b2e603f60735b07b85cf00a97d2d6bfa3872782fd6b413e10af385e110a50fa
