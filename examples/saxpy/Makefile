# Builds main.c twice, against the same header: for the GPU and for the CPU.
PYK2CUBIN ?= pyk2cubin
BUILD ?= build

.PHONY: all run
all: $(BUILD)/cuda/saxpy $(BUILD)/cpu/saxpy

$(BUILD)/cuda/saxpy: kernel.py main.c $(wildcard $(PYK2CUBIN))
	@mkdir -p $(@D)
	$(PYK2CUBIN) kernel.py -o $(@D)/kernel.cubin
	$(CC) -I$(@D) main.c $(@D)/kernel.c -ldl -pthread -o $@

$(BUILD)/cpu/saxpy: kernel.py main.c $(wildcard $(PYK2CUBIN))
	@mkdir -p $(@D)
	$(PYK2CUBIN) kernel.py --target cpu -o $(@D)/kernel.o
	$(CC) -I$(@D) main.c $(@D)/kernel.c $(@D)/kernel.o -lm -pthread -o $@

run: all
	@if $(PYK2CUBIN) --check -arch=native kernel.py 2>/dev/null; \
	then echo "On the GPU:"; $(BUILD)/cuda/saxpy; \
	else echo "There is no GPU here, so on the CPU:"; $(BUILD)/cpu/saxpy; fi
