! As stages.c, with each pair of names once.
program stages
  use mpi
  implicit none
  integer :: status

  call MPI_Init(status)
  call stage(0)
  call map_start_sampling()
  call stage(1)
  call map_stop_sampling()
  call stage(2)
  call allinea_start_sampling()
  call stage(3)
  call allinea_stop_sampling()
  call stage(4)
  call MPI_Finalize(status)
  print '(a)', 'done'

contains

  subroutine stage(number)
    integer, intent(in) :: number
    integer :: i
    do i = 1, 2**number
      call MPI_Barrier(MPI_COMM_WORLD, status)
    end do
  end subroutine
end program
