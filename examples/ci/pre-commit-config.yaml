# For the pre-commit framework: merge into .pre-commit-config.yaml. All the kernels are checked
# whenever any Python file changes, because a kernel may import it.
repos:
  - repo: local
    hooks:
      - id: pyk2cubin
        name: pyk2cubin --check
        language: python
        # The wheel's absolute path or URL, or git+URL of pyk2cubin's repository.
        additional_dependencies: [/opt/wheels/pyk2cubin-0.1.0-py3-none-manylinux_2_28_x86_64.whl]
        entry: sh -c 'pyk2cubin --check kernels/*.py'
        types: [python]
        pass_filenames: false
