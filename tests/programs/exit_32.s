# A dynamically linked 32-bit program that needs no 32-bit C library to build.
	.globl _start
_start:	mov $1, %eax
	mov $5, %ebx
	int $0x80
