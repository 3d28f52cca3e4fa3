// SPDX-License-Identifier: GPL-2.0
/// Find "&" on an enum that counts, and so is not a set of flags. Such a test
/// is true for values other than the one that it names. Compare with "==", or
/// use BIT() if the enumerator is a bit number.
//
// Confidence: High
// Comments: An enum counts if four neighbours follow each other without written
//  values. It cannot see an enum in a header unless spatch is told to read
//  headers, nor a test in a macro or a trace event. Patch mode changes nothing.
// Options: --no-includes --include-headers
// Requires: 1.1.0

virtual context
virtual org
virtual patch
virtual report

@counting depends on !patch@
identifier tag, a, b, c, d;
expression start;
position p;
@@
(
enum tag {@p ..., a, b, c, d, ... }
|
enum tag {@p ..., a = start, b, c, d, ... }
|
enum {@p ..., a, b, c, d, ... }
|
enum {@p ..., a = start, b, c, d, ... }
)

// Here the enumerator is the value, and a constant is the mask.
@as_value depends on counting disable bitand_comm@
identifier id;
constant mask;
position p;
@@
id@p & mask

@as_mask depends on counting@
constant id;
expression e, other;
position p != as_value.p;
@@
(
e & \(id@p \| ~id@p \| (id@p | other) \| ~(id@p | other)\)
|
e &= \(id@p \| ~id@p \| ~(id@p | other)\)
)

@named@
identifier id;
position as_mask.p;
@@
id@p

// One whose value is written out may be a flag that the others carry.
@counted@
identifier tag, named.id;
position counting.p;
@@
(
enum tag {@p ..., id, ... }
|
enum {@p ..., id, ... }
)

// In a macro, we cannot tell what it is tested against.
@tested depends on counted exists@
identifier fn, named.id;
position as_mask.p;
@@
fn(...) { ... when any
	id@p
	... when any
}

@two_values disable bitand_comm@
identifier counting.tag;
enum tag left, right;
position p;
@@
left &@p right

@depends on context && tested@
identifier named.id;
position as_mask.p;
@@
* id@p

@depends on context@
expression left, right;
position two_values.p;
@@
* left &@p right

@script:python depends on report && tested@
p << as_mask.p;
id << named.id;
@@
coccilib.report.print_report(p[0], "WARNING: %s is not a flag, since its enum counts; compare with ==" % id)

@script:python depends on org && tested@
p << as_mask.p;
id << named.id;
@@
coccilib.org.print_todo(p[0], "WARNING: %s is not a flag, since its enum counts; compare with ==" % id)

@script:python depends on report@
p << two_values.p;
tag << counting.tag;
@@
coccilib.report.print_report(p[0], "WARNING: the values of enum %s are not flags; compare with ==" % tag)

@script:python depends on org@
p << two_values.p;
tag << counting.tag;
@@
coccilib.org.print_todo(p[0], "WARNING: the values of enum %s are not flags; compare with ==" % tag)

// spatch fails in a mode that has no rule.
@script:python depends on patch@
@@
pass
