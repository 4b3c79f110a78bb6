! The same calls through mpif.h, -DMODULE or -DF08, on two ranks.
program bindings
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: requests(2)
  type(MPI_Datatype) :: absolute
  type(MPI_File) :: file
#else
#if !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: requests(2), absolute, file
#endif
  integer :: rank, other, i, which, code
  integer, volatile :: sums(4), inbox(50), gathered(6), placed(1)
  integer(kind=MPI_ADDRESS_KIND) :: address(1)

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  other = 1 - rank
  sums = rank + 1
  do i = 1, 5
    call MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, code)
  end do
  gathered = rank
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered, 3, MPI_INTEGER, &
                     MPI_COMM_WORLD, code)

  do i = 1, 2
    call MPI_Isend(sums, 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), code)
    call MPI_Irecv(inbox, 50, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2), code)
    if (i == 1) then
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, code)
    else
      call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, code)
      call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, code)
    end if
  end do
  call MPI_Send(sums, 2, MPI_INTEGER, other, 1, MPI_COMM_WORLD, code)
  call MPI_Recv(inbox, 50, MPI_INTEGER, other, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)

  placed = 42 * (1 - rank)
  call MPI_Get_address(placed, address(1), code)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, code)
  call MPI_Type_commit(absolute, code)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD, code)

  call MPI_File_open(MPI_COMM_WORLD, 'a name.data', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                     MPI_INFO_NULL, file, code)
  call MPI_File_close(file, code)
#if defined(F08)
  call MPI_Barrier(MPI_COMM_WORLD)
#else
  call MPI_Barrier(MPI_COMM_WORLD, code)
#endif
  if (rank == 1) print '(*(i0,:," "))', sums(1), gathered, inbox(1), placed
  call MPI_Finalize(code)
end program
