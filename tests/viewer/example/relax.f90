subroutine relax(u, n)
  integer :: n, i
  real(8) :: u(n) ! the field
  !$omp parallel do
  do i = 1, n
    u(i) = 0.25d0 * u(i) + 1
  end do
end subroutine
