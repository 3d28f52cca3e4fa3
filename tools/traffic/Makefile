# SPDX-License-Identifier: GPL-2.0
# make [O=DIR] [all | install | fits | tidy]
# It needs the headers of libibverbs and librdmacm. install takes DESTDIR and PREFIX.

O ?= ../../build/traffic
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
# The tests set this to -Werror. A compiler that we have not met may warn of more.
WERROR ?=

flags = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -Wshadow -Wmissing-prototypes
sources = $(wildcard *.c)

.PHONY: all install fits tidy
all: $(O)/mlx5-traffic

$(O)/mlx5-traffic: $(sources) traffic.h Makefile
	mkdir -p $(O)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(sources) -lrdmacm -libverbs

install: all
	install -D -m 755 $(O)/mlx5-traffic '$(DESTDIR)$(PREFIX)/bin/mlx5-traffic'

# Succeeds if those headers are here.
fits:
	$(CC) $(flags) $(CPPFLAGS) -fsyntax-only traffic.h

# One file a run: with more, clang-tidy 14 loses track of va_start.
tidy:
	printf '%s\n' $(sources) | xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(flags)
