// SPDX-License-Identifier: GPL-2.0
/// Find send work requests that are not in the container which their opcode,
/// or the type of their QP, needs. The driver reads past such a request.
/// In patch mode, put a local request for an RDMA read or write in a zeroed
/// struct ib_rdma_wr.
//
// Confidence: High
// Comments: The sites are matched here. rdmacheck/, beside this file, says
//  which are at fault, and adds those in macros, initializers and trace events.
// Options: --no-includes --include-headers --disable-worth-trying-opt
// Requires: 1.1.0

virtual context
virtual org
virtual patch
virtual report

@initialize:python@
@@
import os, sys
sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(cocci.cocci_file)) + "/../../tools")
from rdmacheck import bridge
rule = bridge.Rule("wr-container")

@site depends on context || org || report@
position p : script:python() { rule.is_fault(p) };
expression request, value;
identifier post =~ "post_send";
@@
(
* request.opcode@p = value
|
* request->opcode@p = value
|
* post@p(...)
)

@script:python depends on report@
p << site.p;
@@
rule.report(p)

@script:python depends on report@
@@
rule.report_unmatched(cocci.files())

@script:python depends on org@
p << site.p;
@@
rule.org(p)

@script:python depends on org@
@@
rule.org_unmatched(cocci.files())

@script:python depends on patch@
@@
rule.plan_mends(cocci.files())

// The uses come first, while their places are still those of the file.
@depends on patch@
position p : script:python() { rule.is_mended_use(p) };
idexpression request;
@@
- request@p
+ request.wr

// A declaration is replaced whole, since it may declare other things too.
@declared depends on patch@
position p;
declaration old;
@@
old@p

@script:python contained@
p << declared.p;
old << declared.old;
tag;
rest;
@@
words = rule.mended_declaration(p, old).split(None, 2)
if words:
    coccinelle.tag, coccinelle.rest = cocci.make_ident(words[1]), cocci.make_ident(words[2])
else:
    cocci.include_match(False)

@depends on patch@
position declared.p;
declaration declared.old;
identifier contained.tag, contained.rest;
@@
old@p
+ struct tag rest;

// Removed in a step of its own: spatch would add the new one for each comma
// that it takes as read in an initializer.
@stale depends on patch && contained@
position p;
declaration old;
@@
old@p

@script:python@
p << stale.p;
old << stale.old;
@@
cocci.include_match(bool(rule.mended_declaration(p, old)))

@depends on patch@
position stale.p;
declaration stale.old;
@@
- old@p

// Of a declaration with several names, that leaves the bare type.
@depends on patch && contained@
identifier user;
@@
user(...) {
<...
- struct ib_send_wr;
...>
}
