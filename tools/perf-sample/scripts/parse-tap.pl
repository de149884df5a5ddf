#!/usr/bin/perl
# SPDX-License-Identifier: GPL-2.0
#
# Copy TAP from stdin to stdout, and prefix each line with its type: passed,
# failed, skipped, todo or output. Add an "error" line for each protocol error.
use strict;
use warnings;
use TAP::Parser;

sub get_line_type
{
	my ($line) = @_;

	return 'skipped' if $line->is_plan && $line->has_skip && $line->explanation;
	return 'output' unless $line->is_test;
	return $line->has_skip ? 'skipped' : 'passed' if $line->is_actual_ok;
	return $line->has_todo ? 'todo' : 'failed';
}

$| = 1;
my $parser = TAP::Parser->new({ source => \*STDIN });
while (my $line = $parser->next) {
	my $type = get_line_type($line);

	print "$type $_\n" for split /\n/, $line->raw;
	print 'error ', $line->raw, "\n" if $line->is_bailout;
	print "error the plan has no tests and no SKIP reason\n"
		if $line->is_plan && !$line->tests_planned && $type ne 'skipped';
}
print "error $_\n" for $parser->parse_errors;
