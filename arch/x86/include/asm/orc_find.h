/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_ORC_FIND_H
#define _ASM_X86_ORC_FIND_H

#include <asm/orc_types.h>

const struct orc_entry *orc_find_core_call(unsigned long return_address);

#endif /* _ASM_X86_ORC_FIND_H */
