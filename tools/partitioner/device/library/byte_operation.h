/* What the compiler can ask of a skeleton's aira_add_bytes. */
#ifndef AIRA_BYTE_OPERATION_H
#define AIRA_BYTE_OPERATION_H

enum aira_byte_operation { AIRA_BYTE_DIFFERENCES, AIRA_BYTE_PRODUCTS, AIRA_SIGNED_BYTE_PRODUCTS };

#endif
