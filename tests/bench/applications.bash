# The real applications of the benchmarks, from Debian. Each prepare_NAME writes its input in the
# current folder, and sets `job` to the command. Its argument is about the seconds that the job
# would take on one core of the benchmark machine.
# shellcheck disable=SC2034 # the benchmarks read `job`

# have NAME: whether the application is installed for this MPI.
have() {
    local -A program=([LAMMPS]=lmp [GROMACS]=gmx_mpi [ESPRESSO]=pw.x [HPCC]=hpcc)
    is_open_mpi && command -v "${program[$1]}" >/dev/null
}

# A Lennard-Jones melt of 32,000 atoms.
prepare_LAMMPS() {
    job=(lmp -in "$SRCDIR/tests/bench/lj.in" -var steps $((60 * $1)) -log none -screen none)
}

# 884 molecules of water, with particle-mesh Ewald.
prepare_GROMACS() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' \
        '[ system ]' Water '[ molecules ]' >water.top
    printf '%s\n' "nsteps = $((400 * $1))" 'dt = 0.002' 'coulombtype = PME' 'rcoulomb = 0.9' 'rvdw = 0.9' \
        'tcoupl = v-rescale' 'tc-grps = System' 'tau-t = 0.1' 'ref-t = 300' 'ld-seed = 1' >water.mdp
    export GMX_MAXBACKUP=-1
    gmx_mpi -quiet solvate -cs spc216 -box 3 3 3 -o water.gro -p water.top &>prepare.log
    gmx_mpi -quiet grompp -f water.mdp -c water.gro -p water.top -o water.tpr &>>prepare.log
    job=(gmx_mpi -quiet mdrun -s water.tpr -ntomp 1 -notunepme -dlb no -noconfout)
}

# The ground state of eight atoms of silicon, in Quantum ESPRESSO. The time goes with the k-points.
prepare_ESPRESSO() {
    cat >silicon.in <<END
&control pseudo_dir='/usr/share/espresso/pseudo', outdir='.', disk_io='none' /
&system ibrav=1, celldm(1)=10.2, nat=8, ntyp=1, ecutwfc=30, nosym=.true., noinv=.true. /
&electrons conv_thr=1e-8 /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
$(printf 'Si %s\n' '0 0 0' '0 .5 .5' '.5 0 .5' '.5 .5 0' '.25 .25 .25' '.25 .75 .75' '.75 .25 .75' '.75 .75 .25')
K_POINTS automatic
$((3 * $1 / 2)) 1 1 1 1 1
END
    job=(pw.x -in silicon.in)
}

# The HPC Challenge on two ranks. Its size is fixed.
prepare_HPCC() {
    sed -E 's/^[0-9]+( +Ns)/2800\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    job=(hpcc)
}
