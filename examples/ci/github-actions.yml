# Copy to .github/workflows/. It needs no GPU and no CUDA Toolkit.
name: kernels
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install pyk2cubin, and NVIDIA's ptxas and libdevice
        env:
          # A repository variable: where you keep the tarball that `make dist` wrote.
          TARBALL: ${{ vars.PYK2CUBIN_TARBALL_URL }}
        run: |
          mkdir "$RUNNER_TEMP/pyk2cubin"
          curl -fsSL "$TARBALL" | tar -xz --strip-components=1 -C "$RUNNER_TEMP/pyk2cubin"
          pip install --no-deps --target "$RUNNER_TEMP/cuda" 'nvidia-cuda-nvcc==13.0.*' 'nvidia-nvvm==13.0.*'
          echo "$RUNNER_TEMP/pyk2cubin/bin" >> "$GITHUB_PATH"
          echo "PYK2CUBIN_CUDA_PATH=$RUNNER_TEMP/cuda/nvidia/cu13" >> "$GITHUB_ENV"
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
