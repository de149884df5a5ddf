/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPERAND_GENERATE_H
#define OPERAND_GENERATE_H

#include "../../harness/operand_abi.h"

#define MAX_INSTRUCTION_SIZE	15

enum encoding { ENCODING_LEGACY, ENCODING_VEX, ENCODING_EVEX, ENCODING_COUNT };

extern __u64 random_seed;

struct harness_cpu_state generate_state(bool is_64bit);
void generate_instruction(__u8 code[MAX_INSTRUCTION_SIZE], enum encoding encoding, bool is_64bit);

#endif /* OPERAND_GENERATE_H */
