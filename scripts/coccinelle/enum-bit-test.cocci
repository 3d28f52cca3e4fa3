// SPDX-License-Identifier: GPL-2.0
/// Find "&" on an enum that is not a set of flags. It is true for values other
/// than the one that it names.
//
// Confidence: Moderate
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
rule = bridge.Rule("enum-bit-test")

@site depends on context || org || report@
position p : script:python() { rule.is_fault(p) };
expression subject, mask;
@@
(
* subject &@p mask
|
* subject &=@p mask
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
