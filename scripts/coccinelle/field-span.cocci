// SPDX-License-Identifier: GPL-2.0
/// Find copies whose constant length is more than the struct member that they
/// name holds. FORTIFY_SOURCE warns of them. Where the span is meant, name it
/// with struct_group(), or use unsafe_memcpy().
//
// Confidence: High
// Comments: It cannot see a struct or a macro in a header unless spatch is told
//  to read headers, nor a length that is computed, nor into struct_group(). It
//  knows the sizes of integers and arrays of bytes, and compares two numbers
//  only if a step of the ladder below parts them. Patch mode changes nothing.
// Options: --no-includes --include-headers
// Requires: 1.1.0

virtual context
virtual org
virtual patch
virtual report

// A copy names a member, as its target or its source. Each later rule answers
// one question about one such member, and "fault" sums up the answers.

@site depends on !patch@
identifier copy = {memcpy, memmove, memset, strncpy, strscpy, strlcpy, memcpy_fromio,
		   memcpy_toio, copy_from_user, copy_to_user, ib_copy_from_udata,
		   ib_copy_to_udata, skb_copy_from_linear_data, skb_copy_bits};
identifier f;
type T;
T[] array;
expression m, e, len, offset >= 1;
position p, at, inside, l;
@@
copy@p(..., \( &\(\(e.f \| e->f\) \& m@at\) \| \(\(e.f \| e->f\) \& array \& m@at\) \|
	       &\(\(e.f \| e->f\) \& array \& m@at@inside\)[offset] \|
	       \(\(e.f \| e->f\) \& array \& m@at@inside\) + offset \), ..., len@l)

// These read their source only up to its end.
@string@
identifier copy = {strncpy, strscpy, strlcpy};
expression to, site.m, len;
position site.at;
@@
copy(to, <+... m@at ...+>, len)

// Some lengths are too long whatever the member's size is.

@multiple@
expression site.m, len, more >= 1, times >= 2;
position site.l;
@@
\( \(sizeof(m) + more \| times * sizeof(m)\) \& len@l \)

@shifted@
expression site.m;
position site.inside;
@@
m@inside

@whole depends on shifted@
expression site.m, len;
position site.l;
@@
\( sizeof(m) \& len@l \)

// Where is the size of the member written?

@holder@
identifier tag, site.f;
struct tag outer;
struct tag *outer_ptr;
expression m;
position site.at;
@@
\( \(outer.f \| outer_ptr->f\) \& m@at \)

@declared@
typedef u8, __u8, uint8_t;
identifier holder.tag, site.f;
type byte = {char, unsigned char, u8, __u8, uint8_t};
expression n;
position k;
@@
struct tag { ... byte f[n@k]; ... };

@same_length depends on shifted@
expression declared.n;
position site.l;
@@
n@l

// Where is the length written? It may be the size of another member.

@measured depends on holder@
identifier tag, f;
struct tag outer;
struct tag *outer_ptr;
expression len;
position site.l;
@@
\( sizeof(\(outer.f \| outer_ptr->f\)) \& len@l \)

@measure@
identifier measured.tag, measured.f;
type byte = {char, unsigned char, u8, __u8, uint8_t};
expression n;
position k;
@@
struct tag { ... byte f[n@k]; ... };

// Either may be a macro, which counts if it has only one definition.

@size_macro@
identifier id;
position declared.k;
@@
id@k

@size_value@
identifier size_macro.id;
expression n;
position k, self;
@@
#define id (n@k@self)

@size_varies@
identifier size_macro.id;
expression size_value.n, other;
position q != size_value.self;
@@
#define id (\(n@q \| other@q\))

@len_macro depends on holder@
identifier id;
position k = {site.l, measure.k};
@@
id@k

@len_value@
identifier len_macro.id;
expression n;
position k, self;
@@
#define id (n@k@self)

@len_varies@
identifier len_macro.id;
expression len_value.n, other;
position q != len_value.self;
@@
#define id (\(n@q \| other@q\))

@size depends on declared && !size_varies@
expression n >= 1;
position k = {declared.k, size_value.k};
@@
n@k

@length depends on holder && !len_varies@
expression n >= 2;
position k = {site.l, measure.k, len_value.k};
@@
n@k

// SmPL can compare a number only with one that is written in the rule. So each
// step asks whether the member holds at most N bytes, and the length is more.

@int1@ {char, unsigned char, u8, __u8} m; position site.at; @@ m@at
@int2@ typedef u16, __u16, __be16, __le16; {u16, __u16, __be16, __le16} m; position site.at; @@ m@at
@int4@ typedef u32, __u32, __be32, __le32; {u32, __u32, __be32, __le32} m; position site.at; @@ m@at
@int8@ typedef u64, __u64, __be64, __le64; {u64, __u64, __be64, __le64} m; position site.at; @@ m@at

@max1@ expression n <= 1; position size.k; @@ n@k
@max2@ expression n <= 2; position size.k; @@ n@k
@max3@ expression n <= 3; position size.k; @@ n@k
@max4@ expression n <= 4; position size.k; @@ n@k
@max6@ expression n <= 6; position size.k; @@ n@k
@max8@ expression n <= 8; position size.k; @@ n@k
@max10@ expression n <= 10; position size.k; @@ n@k
@max12@ expression n <= 12; position size.k; @@ n@k
@max16@ expression n <= 16; position size.k; @@ n@k
@max20@ expression n <= 20; position size.k; @@ n@k
@max24@ expression n <= 24; position size.k; @@ n@k
@max32@ expression n <= 32; position size.k; @@ n@k
@max48@ expression n <= 48; position size.k; @@ n@k
@max64@ expression n <= 64; position size.k; @@ n@k
@max128@ expression n <= 128; position size.k; @@ n@k
@max256@ expression n <= 256; position size.k; @@ n@k

@over1 depends on max1 || int1@ expression n >= 2; position length.k; @@ n@k
@over2 depends on max2 || int2@ expression n >= 3; position length.k; @@ n@k
@over3 depends on max3@ expression n >= 4; position length.k; @@ n@k
@over4 depends on max4 || int4@ expression n >= 5; position length.k; @@ n@k
@over6 depends on max6@ expression n >= 7; position length.k; @@ n@k
@over8 depends on max8 || int8@ expression n >= 9; position length.k; @@ n@k
@over10 depends on max10@ expression n >= 11; position length.k; @@ n@k
@over12 depends on max12@ expression n >= 13; position length.k; @@ n@k
@over16 depends on max16@ expression n >= 17; position length.k; @@ n@k
@over20 depends on max20@ expression n >= 21; position length.k; @@ n@k
@over24 depends on max24@ expression n >= 25; position length.k; @@ n@k
@over32 depends on max32@ expression n >= 33; position length.k; @@ n@k
@over48 depends on max48@ expression n >= 49; position length.k; @@ n@k
@over64 depends on max64@ expression n >= 65; position length.k; @@ n@k
@over128 depends on max128@ expression n >= 129; position length.k; @@ n@k
@over256 depends on max256@ expression n >= 257; position length.k; @@ n@k

@sizeof4 depends on max3 || int1 || int2@
type T = {u32, __u32, __be32, __le32};
expression len;
position site.l;
@@
\( sizeof(T) \& len@l \)

@sizeof8 depends on max6 || int1 || int2 || int4@
type T = {u64, __u64, __be64, __le64};
expression len;
position site.l;
@@
\( sizeof(T) \& len@l \)

@fault depends on !string &&
		 (multiple || whole || same_length || sizeof4 || sizeof8 ||
		  over1 || over2 || over3 || over4 || over6 || over8 || over10 || over12 || over16 ||
		  over20 || over24 || over32 || over48 || over64 || over128 || over256)@
expression m;
position site.at;
@@
m@at

@depends on context && fault@
expression m;
position site.at;
@@
* m@at

@script:python depends on report@
p << site.p;
m << fault.m;
@@
coccilib.report.print_report(p[0], "WARNING: the length of the copy is more than %s holds" % m)

@script:python depends on org@
p << site.p;
m << fault.m;
@@
coccilib.org.print_safe_todo(p[0], "WARNING: the length of the copy is more than %s holds" % m)
