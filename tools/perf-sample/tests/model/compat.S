/* SPDX-License-Identifier: GPL-2.0 */
/* A 32-bit program that retires 7002 instructions before its exit, and fails on a trap flag. */
	.globl	_start
_start:	mov	$1000, %ecx
1:	call	flags
	loop	1b
	mov	$1, %eax		/* exit(%ebx) */
	int	$0x80

flags:	pushf
	pop	%eax
	and	$1, %ah
	or	%ah, %bl
	ret

	.section .note.GNU-stack, "", @progbits
