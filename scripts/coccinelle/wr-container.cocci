// SPDX-License-Identifier: GPL-2.0
/// Find send work requests that are not in the container which the driver
/// takes them to be in: struct ib_rdma_wr for an RDMA read or write, ib_reg_wr
/// for a registration, ib_atomic_wr for an atomic, and ib_ud_wr for LSO and on
/// a datagram QP. The driver reads past such a request. IB_WR_RDMA_WRITE is 0,
/// so a zeroed request whose opcode is never set is a write.
///
//# Patch mode puts a local request for an RDMA read or write in a zeroed
//# struct ib_rdma_wr. If it carries data, it still needs an address and a key.
//
// Confidence: High
// Comments: It cannot see into macros or other files, nor what a pointer holds
//  that is a parameter or was set in another function. Of a struct that a
//  header declares, it cannot tell which container a member is, and it sees a
//  union only if this file fills in the container that shares it.
// Options: --no-includes
// Requires: 1.1.0

virtual context
virtual org
virtual patch
virtual report

// Most files have no requests.

@names_type@
@@
\( struct ib_send_wr \| struct ib_rdma_wr \| struct ib_reg_wr \| struct ib_atomic_wr \| struct ib_ud_wr \)

@uses_request@
expression e;
@@
\( ib_post_send(...) \| e.wr_cqe \| e.sg_list \)

// A site stores an opcode, posts, downcasts or calls a helper. "x" is the
// request or a pointer to it, and "why" may call for a container. Each later
// rule answers one question about one site, and "fault" sums up the answers.

@site depends on names_type || uses_request disable mkinit@
identifier tag = {ib_rdma_wr, ib_reg_wr, ib_atomic_wr, ib_ud_wr};
identifier down = {rdma_wr, reg_wr, atomic_wr, ud_wr};
identifier f != ib_post_send, g, name;
identifier code =~ "^IB_WR_[^S]";
local idexpression v;
enum ib_wr_opcode opcode_value;
struct ib_send_wr request;
expression list[before] head;
expression list[between] middle;
expression x, why, e, e1, e2;
assignment operator set = {=, |=};
position w, p, self, at, cast, sent;
symbol wr;
@@
(
struct ib_send_wr name@w = { ..., .opcode = why@p@self@at, ... };
|
struct tag name@w = { ..., .wr.opcode = why@p@self@at, ... };
|
struct tag name@w = { ..., .wr = { ..., .opcode = why@p@self@at, ... }, ... };
|
x@w = (struct ib_send_wr){ ..., .opcode = why@p@self@at, ... }
|
x@w = (struct tag){ ..., .wr.opcode = why@p@self@at, ... }
|
\(x@w@at.opcode \| x@w@at->opcode\) set \(\(code \| v \| g(...) \| g[e] \| (e ? e1 : e2)\) \& why@p@self\)
|
\( ib_post_send@at(why@p@sent, x@w, ...) \| e.post_send@at(why@p@sent, x@w, ...) \|
   rdma_rw_ctx_post@at(e, why@p@sent, ..., x@w) \)
|
\( \(down(x@w) \| container_of(x@w, struct tag, wr) \| (struct tag *)x@w\) \& why@p@cast@at \)
|
f@at(head, x@w, middle, \(\(code \| opcode_value\) \& why@p@self\), ...)
|
\( f@at(head, \(&request \& x@w\), ...) \& why@p \)
)

// If it is a pointer, where was it aimed?

@pointer exists@
expression ptr, origin, x, i, e;
position site.w, d, self;
@@
ptr = origin@d@self
... when != ptr = e
    when any
\( \(ptr \| *ptr \| ptr[i] \| ptr->wr\) \& x@w \)

@ambiguous exists@
expression pointer.ptr, pointer.origin, other, x, e;
position site.w, q != pointer.self;
@@
\( ptr = origin@q \| ptr = other@q \| &ptr \| swap(..., ptr, ...) \)
... when != ptr = e
    when any
x@w

@aimed_by_caller exists@
identifier fn;
expression pointer.ptr, x, e;
position site.w;
@@
fn(...) { ... when != ptr = e
	      when any
	x@w
	... when any
}

@is_pointer@
type T;
idexpression T *ptr;
position site.w;
@@
ptr@w

@known depends on pointer && !ambiguous && !aimed_by_caller || !is_pointer && !pointer@
expression why;
position site.p;
@@
why@p

@posting depends on known@
expression qp;
position site.sent;
@@
qp@sent

@downcast@
expression why;
position site.cast;
@@
why@cast

// Where does the opcode come from?

@assigned exists@
local idexpression v;
expression value, e;
position site.p, l, k;
@@
v@l = value@k
... when != v = e
    when any
v@p

@lookup depends on known && !posting && !downcast@
identifier f, g;
local idexpression v;
expression x, e;
position k = {site.p, assigned.k};
@@
\( \(f() \| f(\(v \| e->g\)) \| f[\(v \| e->g\)]\) \& x@k \)

@returned exists@
identifier lookup.f;
expression value;
position k;
@@
f(...) { ... when any
	return value@k;
}

@listed@
identifier lookup.f;
expression value;
type T;
position k;
@@
T f[...] = { ..., value@k, ... };

@branch depends on known && !posting && !downcast disable neg_if_exp@
expression c, yes, no, x;
position k = {site.p, assigned.k, returned.k}, k1, k2;
@@
\( (c ? yes@k1 : no@k2) \& x@k \)

// A helper may store an argument, or a constant, in the request that it is given.

@call@
identifier site.f;
@@
f

@defined@
identifier site.f;
@@
f(...) { ... }

@setter exists@
parameter list[site.before] head;
parameter list[site.between] middle;
identifier site.f, ptr, op;
expression e;
type T;
@@
f(head, struct ib_send_wr *ptr, middle, T op, ...) {
	... when != op
	    when != ptr = e
	ptr->opcode = op;
	... when any
}

@fixer forall@
parameter list[site.before] head;
identifier site.f, ptr;
expression value, e;
position k;
@@
f(head, struct ib_send_wr *ptr, ...) {
	... when != ptr = e
	    when != value
	    when strict
	ptr->opcode = value@k;
	... when != ptr->opcode
}

// One in a header is taken to store the opcode if it gets nothing else.
@unseen_setter depends on !defined@
identifier site.f;
expression x, why;
position site.p;
@@
f(x, why@p);

// Is the QP for datagrams?

@other_qp@
identifier attr;
expression e, kind != {IB_QPT_UD, IB_QPT_GSI, IB_QPT_SMI};
@@
(
struct ib_qp_init_attr attr = { ..., .qp_type = kind, ... };
|
\(e.qp_type \| e->qp_type\) = kind
)

@created depends on !other_qp exists@
identifier attr, f;
expression site.why, kind, e, pd;
position k;
@@
\( struct ib_qp_init_attr attr = { ..., .qp_type = kind@k, ... }; \| attr.qp_type = kind@k; \)
... when any
\(\(e.f \| e->f\) \& why\) = ib_create_qp(pd, &attr)

@tested exists@
expression site.why, kind;
statement S;
position site.p, k;
@@
if (why->qp_type == kind@k) { <+... why@p ...+> } else S

@guarded exists@
expression site.why, kind;
position site.p, k;
@@
if (why->qp_type != kind@k) return ...;
... when any
why@p

@reason depends on known && (!call || setter || fixer || unseen_setter) &&
		   (!posting || created || tested || guarded)@
expression x;
position k = {site.p, assigned.k, returned.k, listed.k, branch.k1, branch.k2, fixer.k,
	      created.k, tested.k, guarded.k};
@@
x@k

// Which container does that call for?

@rdma@
identifier code =~ "^IB_WR_RDMA_";
expression x, e;
position reason.k;
@@
\( \(code \| rdma_wr(e) \| container_of(e, struct ib_rdma_wr, wr) \| (struct ib_rdma_wr *)e\) \& x@k \)

@reg@
identifier code =~ "^IB_WR_REG_MR";
expression x, e;
position reason.k;
@@
\( \(code \| reg_wr(e) \| container_of(e, struct ib_reg_wr, wr) \| (struct ib_reg_wr *)e\) \& x@k \)

@atomic@
identifier code =~ "^IB_WR_.*ATOMIC_.*_AND_";
expression x, e;
position reason.k;
@@
\( \(code \| atomic_wr(e) \| container_of(e, struct ib_atomic_wr, wr) \| (struct ib_atomic_wr *)e\) \& x@k \)

@ud@
identifier code = {IB_WR_LSO, IB_QPT_UD, IB_QPT_GSI, IB_QPT_SMI};
expression x, e;
position reason.k;
@@
\( \(code \| ud_wr(e) \| container_of(e, struct ib_ud_wr, wr) \| (struct ib_ud_wr *)e\) \& x@k \)

// Which request is it?

@object depends on rdma || reg || atomic || ud || posting@
expression x, req;
position o = {site.w, pointer.d}, r;
@@
\( \(&req@r \| this_cpu_ptr(&req@r) \| req@r\) \& x@o \)

// Is it in another container?

@holder depends on rdma || reg || atomic || ud@
identifier tag = {ib_rdma_wr, ib_reg_wr, ib_atomic_wr, ib_ud_wr}, name;
struct tag outer;
struct tag *outer_ptr;
expression x;
position r = {site.w, object.r};
@@
(
struct tag name@r = ...;
|
\( \(outer.wr \| outer_ptr->wr \| outer\) \& x@r \)
)

@not_rdma depends on rdma@
identifier holder.tag != ib_rdma_wr;
@@
struct tag

@not_reg depends on reg@
identifier holder.tag != ib_reg_wr;
@@
struct tag

@not_atomic depends on atomic@
identifier holder.tag != ib_atomic_wr;
@@
struct tag

@not_ud depends on ud@
identifier holder.tag != ib_ud_wr;
@@
struct tag

// Is it bare?

@variable depends on rdma || reg || atomic || ud || posting@
idexpression struct ib_send_wr request;
struct ib_send_wr *ptr;
identifier name;
position r = {site.w, object.r};
@@
(
struct ib_send_wr name@r = ...;
|
\( \(request \& name@r\) \| ptr = this_cpu_ptr(&name@r) \)
)

// A variable counts if its address is passed on, and it is not a template.

@cleared@
identifier variable.name;
position q;
@@
memset(&name@q, ...)

@passed@
identifier variable.name;
position q != cleared.q;
@@
 &name@q

@template@
identifier variable.name;
idexpression struct ib_send_wr request;
expression e;
@@
(
const struct ib_send_wr name = ...;
|
\( e = \(request \& name\) \| memcpy(e, &\(request \& name\), ...) \)
)

@array@
struct ib_send_wr[] requests;
expression x, i;
position object.r;
@@
\( \(requests[i] \| requests\) \& x@r \)

// Only an array of bare requests can be stepped through.
@stepped depends on object exists@
struct ib_send_wr *typed;
expression pointer.ptr, x;
position site.w;
@@
x@w
... when any
\(typed \& ptr\)++

@allocated depends on object@
identifier alloc =~ "^kv?[mzc]alloc";
struct ib_send_wr one;
expression x, n;
position pointer.d;
@@
\( alloc(..., \(sizeof(struct ib_send_wr) \| sizeof(one) \| n * sizeof(one) \|
	       array_size(n, sizeof(one)) \| one\), ...) \& x@d \)

// A member is bare unless it is the .wr of a container, or in a union.
@member@
identifier tag != {ib_rdma_wr, ib_reg_wr, ib_atomic_wr, ib_ud_wr};
identifier f != wr, g;
struct tag outer;
struct tag *outer_ptr;
expression object.req, e, i;
position object.r;
@@
\( \( \(e.f \| e->f \| e.g[i] \| e->g[i]\) \|
      \(outer \& e\).wr \| \(outer_ptr \& e\)->wr \) \& req@r \)

@embedded depends on member@
struct ib_send_wr req;
position object.r;
@@
req@r

@visible depends on member@
type T;
T req;
position object.r;
@@
req@r

@last@
identifier f;
expression e, i, x;
position object.r;
@@
\( \(e.f.wr \| e->f.wr \| e.f \| e->f \| e.f[i] \| e->f[i]\) \& x@r \)

// Where a member's type is out of sight, its use must show it to be a request.
@same_member depends on member && !visible && !holder && !downcast@
identifier last.f != wr;
expression object.req, e, other;
@@
\( \(req \| e.f \| e->f\) \& other \)

@request@
struct ib_send_wr *ptr;
identifier post =~ "post_send";
expression same_member.other, qp;
@@
\( other.wr_cqe \| other.sg_list \| ptr = &other \| post(qp, &other, ...) \)

@scope depends on holder || variable || array || stepped || allocated || embedded || request exists@
identifier fn;
expression why;
position site.p;
@@
fn(...) { ... when any
	why@p
	... when any
}

// A union may be out of sight too. A neighbour with a container's fields suggests one.
@shared depends on request exists@
identifier scope.fn, own = {remote_addr, rkey, mr, key, ah, mss}, g != last.f;
expression member.e, value;
@@
fn(...) { ... when any
	\(e.g \| e->g\).own = value
	... when any
}

@in_union@
identifier last.f, name;
type T;
@@
(
union { ... T f; ... }
|
union name { ... T f; ... }
)

// Does something undo that, or make it uncertain?

@copied@
expression object.req, e;
@@
\( e.wr = req \| e->wr = req \| memcpy(e, &req, ...) \)

// Until Linux 4.4 there were no containers. Some modules keep code for that.
@old_kernel exists@
identifier scope.fn, part = {remote_addr, remote_qpn}, kind;
expression e;
@@
fn(...) { ... when any
	\( e.wr.kind.part \| e->wr.kind.part \)
	... when any
}

@replaced forall@
identifier variable.name, f;
expression why, e;
position site.self;
@@
why@self
... when != f(...)
    when strict
name.opcode = e;

// A value that is used again may choose the request too.
@steered depends on assigned || lookup exists@
identifier scope.fn;
expression site.why;
position q != {site.self, assigned.l};
@@
fn(...) { ... when any
	why@q
	... when any
}

// Is the request copied out of its container, and then posted?
@sliced depends on holder exists@
identifier whole, part, post =~ "post_send";
expression why, qp;
type T;
position site.self;
@@
\( T whole = { ..., .wr.opcode = why@self, ... }; \| whole.wr.opcode = why@self; \)
... when != whole.wr.opcode
\( part = whole.wr \| part = kmemdup(&whole.wr, sizeof(whole.wr), ...) \)
... when != \(part.opcode \| part->opcode\)
post(qp, \(&part \| part\), ...)

@fault depends on (rdma || reg || atomic || ud) &&
		  (not_rdma || not_reg || not_atomic || not_ud || sliced ||
		   variable && passed && !template || array || stepped || allocated ||
		   embedded || request && scope && !shared) &&
		  !in_union && !copied && !old_kernel && !replaced && !steered@
expression why;
position site.p;
@@
why@p

// Is the opcode never set?

@posted depends on posting && (variable && !pointer || allocated) exists@
identifier name;
expression x;
type T;
position site.w, self;
@@
\( static T name; \| T name; \)
... when any
\( \(&name@self \| name@self\) \& x@w \)

@harmless@
identifier posted.name, f != opcode;
identifier alloc =~ "^kv?[mzc]alloc";
expression e1, e2;
position q;
@@
\( name@q.f \| name@q->f \| name@q = alloc(...) \| kfree(name@q) \|
   memset(\(&name@q \| name@q\), ...) \|
   name@q == NULL \| name@q != NULL \| (name@q ? e1 : e2) \)

@sized@
identifier posted.name;
position q;
@@
sizeof(<+... name@q ...+>)

@filled exists@
identifier scope.fn, posted.name, id;
expression e;
position q != {harmless.q, sized.q, posted.self};
@@
fn(...) { ... when any
(
	struct ib_send_wr name = { ..., .opcode = e, ... };
|
	struct ib_send_wr name = { ..., \(id \| id(...)\), ... };
|
	struct ib_send_wr name = e;
|
	name@q
)
	... when any
}

// Or is it set under a lone "if"?
@skipped forall@
identifier posted.name;
initializer list[0] none;
expression e, qp;
statement S1, S2, S3, S4;
position site.sent, q != {harmless.q, sized.q};
@@
\( struct ib_send_wr name = { none }; \| struct ib_send_wr name = { 0 }; \)
... when != name@q
    when != if (...) S1 else S2
if (...) name.opcode = e;
... when != name@q
    when != if (...) S3 else S4
qp@sent

// Or is it a member of this file's own struct, and set nowhere in the file?
@member_posted depends on posting && embedded && !pointer && !array && !in_union@
expression req;
position object.r, self;
@@
req@r@self

@member_filled depends on member_posted@
identifier last.f, name;
expression e, value, req;
type T;
position q != member_posted.self;
@@
(
T name = { ..., .f = value, ... };
|
\( \(e.f \| e->f\).opcode \| \(e.f \| e->f\) = value \| &\(\(e.f \| e->f\) \& req@q\) \)
)

// Other files can fill in a struct that a header declares.
@in_header depends on member_posted@
identifier scope.fn;
@@
static inline fn(...) { ... }

@unset depends on scope &&
		  (posted && !filled || skipped || member_posted && !member_filled && !in_header)@
expression qp;
position site.sent;
@@
qp@sent

@depends on context && (fault || unset)@
expression why;
position site.p;
@@
* why@p

@script:python depends on report@
p << site.at;
why << fault.why;
@@
coccilib.report.print_report(p[0], "WARNING: the request is not in the container that %s needs" % why)

@script:python depends on org@
p << site.at;
why << fault.why;
@@
coccilib.org.print_safe_todo(p[0], "WARNING: the request is not in the container that %s needs" % why)

@script:python depends on report && unset@
p << site.at;
@@
coccilib.report.print_report(p[0], "WARNING: a request with no opcode set is an RDMA write, which needs a struct ib_rdma_wr")

@script:python depends on org && unset@
p << site.at;
@@
coccilib.org.print_todo(p[0], "WARNING: a request with no opcode set is an RDMA write, which needs a struct ib_rdma_wr")

// The mend. Other containers hold what only the author knows.

@name_taken depends on patch exists@
identifier scope.fn, variable.name;
@@
fn(...) { ... when any
	struct ib_rdma_wr name;
	... when any
}

@mend depends on patch && fault && rdma && !name_taken disable decl_init@
identifier scope.fn, variable.name;
initializer list[0] none;
@@
fn(...) { <...
(
-	struct ib_send_wr
+	struct ib_rdma_wr
	name
+	= {}
	;
|
-	struct ib_send_wr
+	struct ib_rdma_wr
	name = { none };
|
-	struct ib_send_wr
+	struct ib_rdma_wr
	name = {
+	.wr = {
	...
+	}
	};
)
	...> }

// That passes over a declaration of several names. Split one, unless it is
// static or uses the request.
@entangled depends on mend exists@
identifier scope.fn, variable.name;
@@
fn(...) { ... when any
(
	static struct ib_send_wr name;
|
	\( struct ib_send_wr name; \& name \)
)
	... when any
}

@depends on mend && !entangled disable decl_init@
identifier scope.fn, variable.name;
@@
fn(...) { <...
-struct ib_send_wr name;
++struct ib_rdma_wr name = {};
	...> }

@depends on mend@
identifier scope.fn, variable.name;
idexpression struct ib_rdma_wr use;
@@
fn(...) { <...
(
	use
&
-	name
+	name.wr
)
	...> }
