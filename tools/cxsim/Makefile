# SPDX-License-Identifier: GPL-2.0
# make [MLX5_HEADERS=DIR] [O=DIR] [cxsim | fits | layers | check | fuzz | tidy]
# MLX5_HEADERS is the include/linux/mlx5 of Linux 6.1 or later.

MLX5_HEADERS ?= $(patsubst %/,%,$(dir $(lastword $(wildcard \
	/usr/src/linux-headers-*/include/linux/mlx5/mlx5_ifc.h \
	/usr/src/kernels/*/include/linux/mlx5/mlx5_ifc.h))))
O ?= ../../build/cxsim
CFLAGS ?= -O2 -g
FUZZ_RUNS ?= 100000
# The tests set this to -Werror. A compiler that we have not met may warn of more.
WERROR ?=

flags = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -Wshadow -Wmissing-prototypes \
	-I. -I'$(abspath $(O))' -isystem '$(MLX5_HEADERS)'
sanitize = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# From the bottom up. A layer may use only itself and those before it.
layers = base fabric function queues rdma ethernet commands device transport
model = $(wildcard $(layers:=/*.c))
tests = $(wildcard tests/test_*.c)
rig = $(wildcard tests/rig*.c)
inputs = $(wildcard *.[ch] */*.[ch] */*.awk) Makefile

.PHONY: cxsim fits layers check fuzz tidy headers
cxsim: $(O)/cxsim

headers:
	@test -f '$(MLX5_HEADERS)/mlx5_ifc.h' || { echo 'cxsim needs mlx5_ifc.h: install' \
		'kernel headers, or set MLX5_HEADERS to a kernel'\''s include/linux/mlx5' >&2; exit 1; }
	@mkdir -p '$(O)'
	@awk -f commands/members.awk '$(MLX5_HEADERS)/mlx5_ifc.h' >'$(O)/members.h'

# Whether the headers describe all of the firmware that the model has.
fits: | headers
	$(CC) $(flags) -w -Wfatal-errors -fsyntax-only $(model)

layers: | headers
	./check-layers '$(layers)' $(CC) $(flags)

$(O)/cxsim: $(inputs) | headers
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ main.c $(model)

$(O)/cxsim-sanitized: $(inputs) | headers
	$(CC) $(flags) $(sanitize) -o $@ main.c $(model)

$(O)/unit: $(inputs) | headers
	$(CC) $(flags) $(sanitize) -o $@ tests/main.c $(rig) $(tests) $(model) -lcmocka

$(O)/fuzz: $(inputs) | headers
	clang $(flags) $(sanitize) -fsanitize=fuzzer -o $@ tests/fuzz.c $(rig) $(model)

check: $(O)/unit
	$<

fuzz: $(O)/fuzz
	mkdir -p $(O)/corpus
	$< -seed=1 -runs=$(FUZZ_RUNS) -max_len=2048 -timeout=10 -artifact_prefix=$(O)/ $(O)/corpus

# One file a run: with more, clang-tidy 14 loses track of va_start.
tidy: | headers
	printf '%s\n' main.c $(model) | xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(flags)
