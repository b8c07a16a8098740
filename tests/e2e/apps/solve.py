"""NumPy, LAPACK, a thread pool and a child process on every rank. Prints a digest of the lot."""
import concurrent.futures
import hashlib
import subprocess

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
generator = numpy.random.default_rng(world.rank)
digest = hashlib.sha256()

with concurrent.futures.ThreadPoolExecutor(2) as pool:
    for step in range(4):
        matrix = generator.standard_normal((160, 160))
        world.Allreduce(MPI.IN_PLACE, matrix)
        solution = pool.submit(numpy.linalg.solve, matrix, matrix @ matrix.T)
        spectrum = pool.submit(numpy.fft.fft2, matrix)
        order = numpy.argsort(generator.random(50000))
        squares = {number: number * number for number in range(20000)}
        for part in world.allgather((solution.result(), spectrum.result(), order)):
            digest.update(b"".join(array.tobytes() for array in part))
        digest.update(str(sum(squares.values())).encode())

digest.update(subprocess.run(["echo", "child"], check=True, stdout=subprocess.PIPE).stdout)
if world.rank == 0:
    print(digest.hexdigest())
