Data for MPI rank 0 of 2: (all communicators)
Times from MPI_Init() to MPI_Finalize().
-----------------------------------------------------------------------
MPI Routine                        #calls     avg. bytes      time(sec)
-----------------------------------------------------------------------
MPI_Comm_rank                           1            0.0          #.###
MPI_Comm_size                           1            0.0          #.###
MPI_Send                                3          274.7          #.###
MPI_Irecv                               3          274.7          #.###
MPI_Wait                                3            0.0          #.###
MPI_Bcast                               1           32.0          #.###
MPI_Barrier                             2            0.0          #.###
MPI_Reduce                              1           24.0          #.###
MPI_Wtime                               1            0.0          #.###
-----------------------------------------------------------------------
synchronization time     = #.### seconds.
total communication time = #.### seconds (including synchronization).
total elapsed time       = #.### seconds.
user cpu time            = #.### seconds.
system time              = #.### seconds.
max resident set size    = #.### MiB.

-----------------------------------------------------------------
Message size distributions: (all communicators)

MPI_Send                  #calls    avg. bytes      time(sec)
                               1           8.0          #.###
                               1          16.0          #.###
                               1         800.0          #.###

MPI_Irecv                 #calls    avg. bytes      time(sec)
                               1           8.0          #.###
                               1          16.0          #.###
                               1         800.0          #.###

MPI_Bcast                 #calls    avg. bytes      time(sec)
                               1          32.0          #.###

MPI_Reduce                #calls    avg. bytes      time(sec)
                               1          24.0          #.###

   -----------------------------------------------------------------
   Profile data by communicator size:
   -----------------------------------------------------------------------
   Data for communicator sizes 0 to 4 , avg size = 2.00:
   -----------------------------------------------------------------------
   MPI Routine                        #calls      avg. bytes      time(sec)
   MPI_Comm_rank                           1            0.0          #.###
   MPI_Comm_size                           1            0.0          #.###
   MPI_Send                                3          274.7          #.###
   MPI_Irecv                               3          274.7          #.###
   MPI_Bcast                               1           32.0          #.###
   MPI_Barrier                             2            0.0          #.###
   MPI_Reduce                              1           24.0          #.###
   MPI time for this communicator bin = #.### sec.

-----------------------------------------------------------------

Summary for all tasks:

  Rank R reported the largest memory utilization : X MiB
  Rank R reported the largest elapsed time : X sec

  minimum communication time = #.### sec for task R
  median  communication time = #.### sec for task R
  maximum communication time = #.### sec for task R


MPI timing summary for all ranks:
taskid host    cpu    comm(s)  elapsed(s)     user(s)   system(s)   size(MiB)    switches
     0 HOST #############################################################################
     1 HOST #############################################################################
