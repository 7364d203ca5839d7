# For the pre-commit framework: merge into .pre-commit-config.yaml. All the kernels are checked
# whenever any Python file changes, because a kernel may import it.
repos:
  - repo: local
    hooks:
      - id: pyk2cubin
        name: pyk2cubin --check
        language: system
        entry: sh -c 'pyk2cubin --check kernels/*.py'
        types: [python]
        pass_filenames: false
