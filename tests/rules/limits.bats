#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# scan says "checked" only when it was: at each of the analyser's limits, the fault is found or the limit is named.

load ../lib/helpers
load ../lib/rules

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# write FILE: of standard input, after the verbs' header.
write() { mkdir -p "$(dirname "$1")" && { echo '#include <rdma/ib_verbs.h>' && cat; } >"$1"; }

# finds PATH...: the FLAGGED lines of the files here, and no others, with every file checked.
finds() {
	run --separate-stderr scan "$@"
	expect 1 ' 0 not; '
	same "$(places <<<"$output")" "$(flagged -r . --include '*.[ch]')"
}

# each COUNT FORMAT: for each number from 1, with @ as the number and # as the next.
each() { for n in $(seq "$1"); do sed "s/@/$n/g; s/#/$((n + 1))/g" <<<"$2"; done; }

@test "a fault on the last of 80 paths is found" {
	write a.c <<-END
		int f(struct ib_qp *qp, int n)
		{
			struct ib_send_wr wr = {};
			switch (n) {
			$(each 80 'case @: wr.opcode = IB_WR_SEND; wr.num_sge = @; break;')
			case 0: wr.opcode = IB_WR_RDMA_READ; break; /* FLAGGED */
			default: return 0;
			}
			return ib_post_send(qp, &wr, NULL);
		}
	END
	finds a.c
}

@test "too many paths, calls or steps are named" {
	write paths.c <<-END
		void f(struct ib_qp *qp, int *n)
		{
			$(each 9 'struct ib_rdma_wr w@ = { .wr.opcode = n[@] ? IB_WR_RDMA_READ : IB_WR_RDMA_WRITE };')
		}
	END
	write calls.c <<-END
		static void f31(struct ib_send_wr *wr) { wr->opcode = IB_WR_RDMA_READ; }
		$(each 30 'static void f@(struct ib_send_wr *wr) { f#(wr); }' | tac)
		int f(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = IB_WR_SEND }; f1(&wr); return ib_post_send(qp, &wr, NULL); }
	END
	write steps.c <<-END
		static void f8(struct ib_send_wr *wr) { }
		$(each 7 "static void f@(struct ib_send_wr *wr) { $(printf 'f#(wr); %.0s' {1..8})}" | tac)
		int f(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = IB_WR_SEND }; f1(&wr); return ib_post_send(qp, &wr, NULL); }
	END
	run --separate-stderr scan paths.c calls.c steps.c
	expect 2 'paths.c:2: not checked: f() has more than 256 paths' 'not checked: f6() leads to calls more than 24 deep' \
		'steps.c:10: not checked: f() takes more than 400,000 steps'
}

@test "a fault is found through twelve calls, and through a chain of members" {
	write calls.c <<-END
		static void f13(struct ib_send_wr *wr) { wr->opcode = IB_WR_RDMA_READ; }
		$(each 12 'static void f@(struct ib_send_wr *wr) { f#(wr); }' | tac)
		int f(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = IB_WR_SEND }; f1(&wr); return ib_post_send(qp, &wr, NULL); } /* FLAGGED */
	END
	write members.c <<-END
		struct conn { struct ib_send_wr bare, $(each 5 '*wr@,') *wr6; };
		void f0(struct conn *c) { c->wr1 = &c->bare; }
		$(each 5 'void f@(struct conn *c) { c->wr# = c->wr@; }')
		void g(struct conn *c) { c->wr6->opcode = IB_WR_RDMA_READ; } /* FLAGGED */
	END
	finds calls.c members.c
}

@test "so is one that a loop's round leaves for the next" {
	write a.c <<-'END'
		void f(struct ib_qp *qp, int n)
		{
			struct ib_send_wr wr = { .opcode = IB_WR_SEND };
			while (n--) {
				ib_post_send(qp, &wr, NULL);
				wr.opcode = IB_WR_RDMA_READ; /* FLAGGED */
			}
		}
		void g(struct ib_qp *qp)
		{
			struct ib_send_wr wr = { .opcode = IB_WR_SEND };
		again:
			if (!ib_post_send(qp, &wr, NULL))
				return;
			wr.opcode = IB_WR_RDMA_READ; /* FLAGGED */
			goto again;
		}
		void h(struct ib_qp *qp, int n)
		{
			struct ib_send_wr wr = {};
			for (bool first = true; n--; first = false) {
				wr.opcode = first ? IB_WR_SEND : IB_WR_RDMA_READ; /* FLAGGED */
				ib_post_send(qp, &wr, NULL);
			}
		}
	END
	finds a.c
}

@test "and one that the other branch of an #if would hide" {
	write a.c <<-'END'
		#ifdef SENDS
		#define HOW IB_WR_SEND
		#else
		#define HOW IB_WR_RDMA_READ
		#endif
		void f(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = HOW }; ib_post_send(qp, &wr, NULL); } /* FLAGGED */
		void g(struct ib_qp *qp, int n)
		{
			struct ib_send_wr wr = { .opcode = IB_WR_SEND };
		#if A
			if (n) {
		#elif B
			if (n > 1) {
		#else
			if (n > 2) {
				wr.opcode = IB_WR_RDMA_READ; /* FLAGGED */
		#endif
				ib_post_send(qp, &wr, NULL);
			}
		}
	END
	write b.c <<-'END'
		void f(struct ib_qp *qp)
		{
		#ifdef BARE
			struct ib_send_wr wr = {};
			#define OF(x) (x)
		#else
			struct ib_rdma_wr wr = {};
			#define OF(x) (x).wr
		#endif
			OF(wr).opcode = IB_WR_RDMA_READ; /* FLAGGED */
			ib_post_send(qp, &OF(wr), NULL);
		}
	END
	finds a.c b.c
}

@test "each branch's function, member, initializer and header size is read, with the same conditions everywhere" {
	cat >a.h <<-'END'
		#ifdef __cplusplus
		extern "C" {
		#endif
		#ifdef BIG
		#define LENGTH 32
		static inline int how(void) { return IB_WR_SEND; }
		#else
		#define LENGTH 8
		static inline int how(void) { return IB_WR_RDMA_READ; }
		#endif
		struct own {
			char name[LENGTH];
		#if WIDE
			char label[32];
		#else
			char label[8];
		#endif
			int tail;
		};
		static inline void clear(struct own *own) { memset(&own->tail, 0, 8); } /* FLAGGED */
		#ifdef __cplusplus
		}
		#endif
	END
	write a.c <<-'END'
		#include "a.h"
		void f(struct own *own) { memset(own->name, 0, 16); } /* FLAGGED */
		void g(struct own *own) { memset(own->label, 0, 16); } /* FLAGGED */
		#if defined BIG
		void fits(struct own *own) { memset(own->name, 0, 16); }
		#ifndef WIDE_TOO
		void nested(struct own *own) { memset(own->name, 0, 33); } /* FLAGGED */
		#endif
		#endif
		void h(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = how() }; ib_post_send(qp, &wr, NULL); } /* FLAGGED */
		int i(struct ib_qp *qp)
		{
			struct ib_send_wr wr = {
		#ifdef PULL
				.opcode = IB_WR_RDMA_READ, /* FLAGGED */
		#else
				.opcode = IB_WR_SEND,
		#endif
			};
		#ifndef READY
			return -1;
		#endif
			return ib_post_send(qp, &wr, NULL);
		}
	END
	finds a.c a.h
	same "$(grep -c rdmacheck <<<"$output")" 6
}

@test "a function counts by what it does with a request, however that is spelt" {
	write a.h <<-'END'
		typedef struct ib_send_wr request_t;
		struct own { struct ib_qp *qp; struct ib_send_wr first, second, *now; int how, vague; };
		static inline int post(struct ib_qp *qp, struct ib_send_wr *wr) { return ib_post_send(qp, wr, NULL); }
		static inline int post_as(struct own *own, int how) { own->first.opcode = how; return post(own->qp, &own->first); }
	END
	cat >a.c <<-'END'
		#include "a.h"
		int f(struct ib_qp *qp) { request_t zeroed = {}; return post(qp, &zeroed); } /* FLAGGED */
		int g(struct own *own, int how) { return how == IB_WR_RDMA_READ ? post_as(own, how) : 0; } /* FLAGGED */
		void start(struct own *own) { own->now = &own->second; own->how = own->vague = IB_WR_REG_MR; }
		void choose(struct own *own, int vague) { own->vague = vague; }
		static int chosen(struct own *own) { return own->how; }
		void h(struct own *own) { own->now->opcode = chosen(own); } /* FLAGGED */
		void i(struct own *own) { own->now->opcode = own->vague; }
	END
	finds a.c
}

@test "code for the kernels that had no containers is no fault" {
	write a.c <<-'END'
		void f(struct ib_qp *qp)
		{
		#ifdef OLD
			struct ib_send_wr wr = {};
			wr.wr.rdma.rkey = 1;
			wr.opcode = IB_WR_RDMA_READ;
			ib_post_send(qp, &wr, NULL);
		#endif
		}
	END
	run scan --json a.c
	expect_no rdmacheck
	sed -i /rkey/d a.c
	run scan --json a.c
	expect 1 rdmacheck
}

@test "a long macro of a header is read, if it could hold a fault" {
	write a.h <<-END
		enum shape { ROUND, SQUARE, FLAT, STAR };
		struct thing { char name[4]; int next; };
		#define IS(x, what) ($(each 40 'more(@) +' | xargs) ((x) & (what)))
		#define NAME(t) ($(each 40 'more(@) +' | xargs) !strncpy((t)->name, "", 8))
	END
	printf '%s\n' '#include "a.h"' 'int f(int n) { return IS(n, STAR); } /* FLAGGED */' \
		'int g(struct thing *t) { return NAME(t); } /* FLAGGED */' >a.c
	finds a.c
}

@test "a missing header is named where a rule needs it, and only there" {
	count=0
	while IFS= read -r code && count=$((count + 1)); do
		printf '%s\n' '#include "../own.h"' "int f(struct own *own, int n) { $code; }" | write "$count.c"
	done <<-'END'
		return n & OWN_KIND
		return n & OWN_KIND(2)
		struct ib_sge sge; int length = OWN_LENGTH; memset(&sge.lkey, 0, length)
		struct ib_send_wr *wr = &own->request; return ib_post_send(NULL, wr, NULL)
		return own->kind & own->other
		memset(own->name, 0, 12)
		struct ib_sge sge; memset(&sge.lkey, 0, OWN_LENGTH)
		own->request.wr.opcode = IB_WR_RDMA_READ
		return ib_post_send(NULL, &own->wr, NULL)
		struct ib_send_wr wr = { .opcode = OWN_OPCODE }; return ib_post_send(NULL, &wr, NULL)
		struct ib_send_wr wr = { .opcode = IB_WR_SEND }; OWN_PREPARE(&wr); return ib_post_send(NULL, &wr, NULL)
	END
	printf '%s\n' '#include "../own.h"' 'int f(struct own *own, struct ib_send_wr *wr)' \
		'{ wr->opcode = IB_WR_SEND; TRACE_EXIT(); return own->flags & 4; }' | write clean.c
	run --separate-stderr scan --json .
	expect 2 "1 files checked, $count not"
	same "$(jq '[.not_checked[] | select(.reason | contains("\"../own.h\" was not found"))] | length' <<<"$output")" "$count"
}

@test "mlx5's tracepoints, copied without the header above them, are not clean" {
	cp -R "$headers/drivers/net/ethernet/mellanox/mlx5/core/diag" .
	run scan diag/fs_tracepoint.h
	expect_no '1 files checked, 0 not; 0 findings'
	[[ $output == *enum-bit-test* || $output == *'"../fs_core.h"'* ]]
}

@test "a size that an #if leaves open is a doubt only if the copy may not fit; bit fields have sizes" {
	write a.c <<-'END'
		struct head { int a;
		#ifdef WIDE
			int b;
		#endif
		};
		struct bits { u8 a:5, b:5; u16 c:3; };
		struct own { struct head head; struct bits bits; int tail; };
		void f(struct own *own) { memset(&own->head, 0, 4); memset(&own->bits, 0, 2); }
		void g(struct own *own) { memset(&own->bits, 0, 3); } /* FLAGGED */
	END
	finds a.c
	echo 'void h(struct own *own) { memset(&own->head, 0, 8); }' >>a.c
	run scan a.c
	expect 1 "a.c:11: not checked: cannot tell whether '8' bytes fit 'own->head'"
}

@test "links to files and folders are followed, once, and a link to nothing is named" {
	echo 'int f(struct ib_qp *qp) { struct ib_send_wr wr = {}; return ib_post_send(qp, &wr, NULL); }' | write away/deep/bad.c
	printf '%s\n' '#include "own.h"' 'int f(int n) { return n & STAR; }' >away/linked.c
	echo 'enum shape { ROUND, SQUARE, FLAT, STAR };' >away/own.h
	cp away/deep/bad.c beside.c
	mkdir here
	ln -s ../away/deep here/folder
	ln -s folder here/twice
	ln -s ../away/linked.c here/file.c
	ln -s .. here/up
	ln -s ../../here away/deep/back
	run --separate-stderr scan here
	expect 1 'here/folder/bad.c:2: wr-container' 'here/file.c:2: enum-bit-test' '2 files checked, 0 not'
	ln -s nowhere here/gone
	ln -s nowhere.c here/gone.c
	run scan here
	expect 1 'here/gone:1: not checked: it is a symbolic link to nowhere,' '2 files checked, 2 not'
}

@test "a project's headers are found wherever they are in it, and a header gets those of its includer" {
	mkdir -p project/{.git,a/b/c/d/e/f,lib/api/own,other/own}
	echo '#define HOW IB_WR_RDMA_READ' | tee project/a/how.h >'project/lib/api/own/é.h'
	echo '#define HOW IB_WR_SEND' >project/other/how.h
	echo 'enum shape { ROUND, SQUARE, FLAT, STAR };' >project/a/shape.h
	cd project/a/b/c/d/e/f
	post='void f(struct ib_qp *qp) { struct ib_send_wr wr = { .opcode = HOW }; ib_post_send(qp, &wr, NULL); } /* FLAGGED */'
	printf '%s\n' '#include <own/é.h>' "$post" | write a.c
	printf '%s\n' '#include "how.h"' '#include "shape.h"' '#include "b.h"' "$post" | write b.c
	echo 'static inline int star(int n) { return n & STAR; } /* FLAGGED */' >b.h
	finds .
}

@test "the build's macros come from compile_commands.json, and one that only qualifies a type needs nothing" {
	write src/a.c <<-'END'
		#include "how.h"
		#ifndef ONE
		#define ONE IB_WR_SEND
		#endif
		int f(struct ib_qp *qp, int n)
		{
			struct ib_send_wr one = { .opcode = ONE }; /* FLAGGED */
			struct ib_send_wr two = { .opcode = TWO }; /* FLAGGED */
			struct ib_send_wr three = { .opcode = THREE }; /* FLAGGED */
			MAYBE_CONST struct ib_send_wr *bad;

			return ib_post_send(qp, &one, &bad) + ib_post_send(qp, &two, &bad) + ib_post_send(qp, &three, (MAYBE_CONST struct ib_send_wr **)&bad);
		}
	END
	run scan src
	expect 2 "a.c:9: not checked: 'TWO' is unknown" '"how.h" was not found'
	mkdir .generated
	echo '#define TWO IB_WR_RDMA_READ' >.generated/how.h
	echo '#define THREE IB_WR_RDMA_READ' >.generated/config.h
	jq -n --arg here "$PWD" '[{ directory: $here, file: "src/a.c",
		command: "gcc -DONE=IB_WR_RDMA_READ -I .generated -include .generated/config.h -c src/a.c" }]' >compile_commands.json
	finds src
	echo '[{' >compile_commands.json
	run scan src
	expect 2 "cannot read $PWD/compile_commands.json" 'Make it again'
}

@test "a QP's type and a request are followed through the files of a module, and no further" {
	mkdir -p module/other
	touch module/Kbuild module/other/Kbuild
	write module/own.h <<-'END'
		struct own { struct ib_qp *datagrams, *connected, *foreign, *either; struct ib_send_wr bare, ping, *current_wr; };
		void make_read(struct ib_send_wr *wr);
		int post(struct ib_qp *qp, struct ib_send_wr *wr);
	END
	cat >module/send.c <<-'END'
		#include "own.h"
		int f(struct own *own)
		{
			struct ib_send_wr wr = { .opcode = IB_WR_SEND };
			ib_post_send(own->connected, &wr, NULL);
			ib_post_send(own->foreign, &wr, NULL);
			ib_post_send(own->either, &wr, NULL);
			post(own->connected, &wr);
			post(own->datagrams, &wr); /* FLAGGED */
			return ib_post_send(own->datagrams, &wr, NULL); /* FLAGGED */
		}
		int g(struct own *own)
		{
			struct ib_send_wr wr = {};
			make_read(&wr); /* FLAGGED */
			return ib_post_send(own->connected, &wr, NULL);
		}
		int ping(struct own *own) { return ib_post_send(own->datagrams, &own->ping, NULL); } /* FLAGGED */
		void h(struct own *own) { own->current_wr->opcode = IB_WR_RDMA_WRITE; } /* FLAGGED */
	END
	qp() { echo "void $1(struct own *own, struct ib_pd *pd) { struct ib_qp_init_attr a = { .qp_type = $2 }; own->$1 = ib_create_qp(pd, &a); }"; }
	mkdir module/lib
	cat >module/lib/setup.c <<-END
		#include "../own.h"
		$(qp datagrams IB_QPT_UD && qp connected IB_QPT_RC && qp either IB_QPT_UD)
		void other_way(struct own *own) { make_qp(&own->either); }
		void start(struct own *own) { own->current_wr = &own->bare; }
		void prepare(struct own *own) { own->ping.opcode = IB_WR_SEND; } /* FLAGGED */
		void make_read(struct ib_send_wr *wr) { wr->opcode = IB_WR_RDMA_READ; }
		int post(struct ib_qp *qp, struct ib_send_wr *wr) { return ib_post_send(qp, wr, NULL); }
	END
	{ echo '#include "../own.h"' && qp foreign IB_QPT_UD; } >module/other/setup.c
	ln -s lib/setup.c module/linked.c
	finds module

	sed -i 's/READ; }/READ @; }/' module/lib/setup.c
	run scan module/send.c
	expect 1 'not checked: cannot parse all of make_read()'
}

@test "a header that passes on to the kernel's hides nothing" {
	mkdir -p include/rdma
	echo '#include_next <rdma/ib_verbs.h>' >include/rdma/ib_verbs.h
	echo 'int f(struct ib_wc *wc) { return wc->opcode & IB_WC_RDMA_READ; } /* FLAGGED */' | write driver/a.c
	finds driver
}
