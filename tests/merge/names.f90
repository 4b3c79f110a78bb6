! Spends its time in a module procedure, called by an external one.
module grid
    implicit none
contains
    subroutine relax(value)
        real(8), volatile :: value
        real(8) :: now
        integer :: i
        now = 0
        do while (now < 0.15)
            do i = 1, 100000
                value = 7 / (1 + value)
            end do
            call cpu_time(now)
        end do
    end subroutine
end module

subroutine advance(value)
    use grid
    real(8) :: value
    call relax(value)
    value = value + 1
end subroutine

program weather
    real(8) :: value
    value = 3
    call advance(value)
    if (value < 0) stop 1
end program
