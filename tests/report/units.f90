! Writes 30,000 formatted lines of 7 bytes, and a block of 800,000, and reads both back.
program units
    implicit none
    integer :: i, number
    double precision :: field(100000) = 1

    open (10, file='formatted.dat')
    write (10, '(i6)') (i, i=1, 30000)
    close (10)
    open (10, file='formatted.dat')
    read (10, '(i6)') (number, i=1, 30000)
    close (10)

    open (11, file='block.dat', access='stream')
    write (11) field
    close (11)
    open (11, file='block.dat', access='stream')
    read (11) field
    close (11)
    if (number /= 30000) error stop
end program
