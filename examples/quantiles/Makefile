# `make run` uses the GPU, and `make run PYK_TARGET=cpu` the CPU.
PYK2CUBIN ?= pyk2cubin
PYK_SOURCES = kernel.py
PYKFLAGS = @options.txt
include $(shell $(PYK2CUBIN) --make-dir)/pyk2cubin.mk

build/quantiles: main.c $(PYK_HEADERS) $(PYK_OBJECTS)
	$(CC) $(CFLAGS) $(PYK_CPPFLAGS) main.c $(PYK_OBJECTS) $(PYK_LDLIBS) -o $@

.PHONY: run
run: build/quantiles
	@$<
