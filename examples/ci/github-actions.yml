# Copy to .github/workflows/. It needs no GPU and no CUDA Toolkit.
name: kernels
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # A repository variable: the wheel's path or URL, or git+URL of pyk2cubin's repository.
      - run: pip install "$PYK2CUBIN"
        env:
          PYK2CUBIN: ${{ vars.PYK2CUBIN }}
      - name: Check the kernels
        run: >
          pyk2cubin --check kernels/*.py -arch=sm_80 -arch=sm_90
          -Werror=spill -Werror=double-promotion --max-registers 128
          --diagnostics-format=github --report kernels.json --junit kernels.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: kernel-reports
          path: kernels.*
