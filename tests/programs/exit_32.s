# A 32-bit program that exits with status 5, and needs no 32-bit C library to build.
	.globl _start
_start:	mov $1, %eax
	mov $5, %ebx
	int $0x80
