# SPDX-License-Identifier: GPL-2.0-or-later
#
# The applications that workviz knows. This file is built into the program; a site adds to it, or
# overrides it, with a file of the same form (report.catalog in workviz.yaml, or --catalog).
#
#   match     PCRE2 patterns for the whole file name of an executable, in any letter case. The first
#             application with one that matches wins. A final ~ stands for any version or build
#             suffix: -7.2, _mpi, .x, -4.1_gpu.exe.
#   motifs    the kinds of computation that dominate it
#   language  its main language
#   generic   true for something that runs other programs
#   advice    for kinds of finding, with commas between, a sentence to show with the first of them
#
# Motifs, languages and advice are model-labelled.

# Electronic structure and quantum chemistry

VASP:
  match: ['vasp([-_.0-9].*)?', '\w+_vasp_(std|gam|ncl)']
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
CASTEP:
  match: 'castep([-_.].*)?'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
OptaDOS:
  match: 'optados~'
  motifs: [Data analysis]
  language: Fortran
CP2K:
  match: 'cp2k([-_.].*)?'
  motifs: [Sparse linear algebra, Spectral methods, N-body methods]
  language: Fortran
Quantum ESPRESSO:
  match:
    - '(pw|ph|hp|pp|cp|neb|dos|bands|projwfc|q2r|matdyn|dynmat|epsilon|gipaw|xspectra|pwcond|ld1|pw2\w+|turbo_\w+|open_grid|kcw)\.x'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
  advice:
    communication_bound, mpi_waits:
      with several k-points, divide the ranks into pools with -nk.
    io_bound:
      point outdir at a fast disk, and set disk_io to 'low' or 'none'.
EPW:
  match: 'epw\.x'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
FHI-aims:
  match: '(fhi-?)?aims([-_.].*)?'
  motifs: [Dense linear algebra]
  language: Fortran
ONETEP:
  match: 'onetep([-_.].*)?'
  motifs: [Sparse linear algebra, Spectral methods]
  language: Fortran
CRYSTAL:
  match: ['(p|mpp)?crystal\d*(omp)?~', '(p|mpp)properties']
  motifs: [Dense linear algebra]
  language: Fortran
SIESTA:
  match: ['(tran)?siesta~', 'tbtrans']
  motifs: [Dense linear algebra, Sparse linear algebra]
  language: Fortran
ABINIT:
  match: ['abinit~', 'anaddb', 'multibinit']
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
CPMD:
  match: 'cpmd~'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
GPAW:
  match: 'gpaw(-python)?'
  motifs: [Dense linear algebra, Structured grids]
  language: Python
WIEN2k:
  match: ['lapw(0|1|2|5|so|dm)c?(_mpi|para)?', 'runsp_lapw', 'run_lapw']
  motifs: [Dense linear algebra]
  language: Fortran
Elk:
  match: 'elk(-lapw)?'
  motifs: [Dense linear algebra]
  language: Fortran
exciting:
  match: 'exciting(_?(mpi|smp|serial|mpismp|purempi))?'
  motifs: [Dense linear algebra]
  language: Fortran
FLEUR:
  match: 'fleur~'
  motifs: [Dense linear algebra]
  language: Fortran
Octopus:
  match: 'octopus~'
  motifs: [Structured grids]
  language: Fortran
OpenMX:
  match: 'openmx~'
  motifs: [Dense linear algebra]
  language: C
BigDFT:
  match: 'bigdft~'
  motifs: [Sparse linear algebra]
  language: Fortran
CONQUEST:
  match: 'conquest~'
  motifs: [Sparse linear algebra]
  language: Fortran
DFTB+:
  match: 'dftb\+~'
  motifs: [Dense linear algebra]
  language: Fortran
xtb:
  match: ['xtb', 'crest']
  motifs: [Dense linear algebra]
  language: Fortran
Qbox:
  match: ['qb', 'qbox~', 'qball']
  motifs: [Dense linear algebra, Spectral methods]
  language: C++
JDFTx:
  match: 'jdftx~'
  motifs: [Dense linear algebra, Spectral methods]
  language: C++
ABACUS:
  match: 'abacus~'
  motifs: [Dense linear algebra, Spectral methods]
  language: C++
BerkeleyGW:
  match: '(epsilon|sigma|kernel|absorption|parabands)\.(cplx|real)\.x'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
Yambo:
  match: '(yambo|ypp)(_(ph|rt|nl|sc))?'
  motifs: [Dense linear algebra, Spectral methods]
  language: Fortran
Wannier90:
  match: '(wannier90|postw90)\.x'
  motifs: [Dense linear algebra]
  language: Fortran
Questaal:
  match: ['lmf', 'lmfa', 'lmfgwd']
  motifs: [Dense linear algebra]
  language: Fortran
NWChem:
  match: 'nwchem~'
  motifs: [Dense linear algebra]
  language: Fortran
ChemShell:
  match: 'chemsh~'
  motifs: [Dense linear algebra, N-body methods]
  language: Python
GAMESS:
  match: ['gamess(-uk)?~', 'gamess\.\w+\.x', 'rungms']
  motifs: [Dense linear algebra]
  language: Fortran
Gaussian:
  match: ['g(03|09|16)', 'l\d{3,4}\.exel?']
  motifs: [Dense linear algebra]
  language: Fortran
ORCA:
  match: ['orca', 'orca_\w+_mpi']
  motifs: [Dense linear algebra]
  language: C++
Molpro:
  match: 'molpro~'
  motifs: [Dense linear algebra]
  language: Fortran
OpenMolcas:
  match: '(py)?molcas~'
  motifs: [Dense linear algebra]
  language: Fortran
Q-Chem:
  match: ['qchem', 'qcprog\.exe']
  motifs: [Dense linear algebra]
  language: C++
TURBOMOLE:
  match: '(ridft|dscf|ricc2|aoforce|escf|rdgrad)(_(mpi|omp|smp))?'
  motifs: [Dense linear algebra]
  language: Fortran
Psi4:
  match: 'psi4'
  motifs: [Dense linear algebra]
  language: C++
Dalton:
  match: '(ls)?dalton\.x'
  motifs: [Dense linear algebra]
  language: Fortran
DIRAC:
  match: ['dirac\.x', 'pam-dirac']
  motifs: [Dense linear algebra]
  language: Fortran
AMS:
  match: '(ams|adf)\.exe'
  motifs: [Dense linear algebra]
  language: Fortran
CASINO:
  match: 'casino([-_.].*)?'
  motifs: [Monte Carlo]
  language: Fortran
QMCPACK:
  match: 'qmcpack(_complex)?~'
  motifs: [Monte Carlo]
  language: C++
HANDE:
  match: 'hande([-_.].*)?'
  motifs: [Monte Carlo]
  language: Fortran
NECI:
  match: '[kmd]?neci'
  motifs: [Monte Carlo]
  language: Fortran
block2:
  match: 'block2main'
  motifs: [Dense linear algebra]
  language: C++
RMT:
  match: 'rmt\.x'
  motifs: [Dense linear algebra, Structured grids]
  language: Fortran
UKRmol+:
  match: '(mpi-)?scatci(_integrals)?'
  motifs: [Dense linear algebra]
  language: Fortran
Phonopy:
  match: 'phono3?py'
  motifs: [Dense linear algebra]
  language: Python
AMSET:
  match: 'amset'
  motifs: [Data analysis]
  language: Python

# Molecular and particle simulation

LAMMPS:
  match: ['lmp([-_.].*)?', 'lammps([-_.].*)?']
  motifs: [N-body methods]
  language: C++
  advice:
    imbalance, straggler, mpi_waits:
      if the atoms fill the box unevenly, try 'balance 1.1 shift xyz 10 1.1', or 'fix balance' if they move.
    unused_gpus:
      it uses GPUs only with '-sf gpu', or with '-k on g N -sf kk'.
GROMACS:
  match: ['gmx([-_.].*)?', 'mdrun([-_.].*)?']
  motifs: [N-body methods, Spectral methods]
  language: C++
  advice:
    imbalance, straggler, mpi_waits:
      the end of md.log gives the load imbalance and the PME ranks' load; see -dlb and -npme.
    idle_cpus, serial_script, too_many_threads:
      give mdrun '-ntomp $SLURM_CPUS_PER_TASK'. Only gmx_mpi can use several tasks.
NAMD:
  match: 'namd\d?([-_.].*)?'
  motifs: [N-body methods, Spectral methods]
  language: C++
Amber:
  match: ['(pmemd|sander|cpptraj)([._].*)?', 'mmpbsa\.py(\.mpi)?']
  motifs: [N-body methods, Spectral methods]
  language: Fortran
CHARMM:
  match: 'charmm~'
  motifs: [N-body methods, Spectral methods]
  language: Fortran
DL_POLY:
  match: 'dl_?poly([-_.0-9].*)?'
  motifs: [N-body methods, Spectral methods]
  language: Fortran
DL_MESO:
  match: ['dl_?meso~', '(dpd|plbe|slbe)\.exe']
  motifs: [N-body methods]
  language: Fortran
DL_MONTE:
  match: 'dl_?monte([-_.].*)?'
  motifs: [Monte Carlo]
  language: Fortran
GULP:
  match: 'gulp~'
  motifs: [N-body methods, Dense linear algebra]
  language: Fortran
Tinker-HP:
  match: 'tinker(-hp|9)~'
  motifs: [N-body methods]
  language: Fortran
GENESIS:
  match: '(spdyn|atdyn)'
  motifs: [N-body methods, Spectral methods]
  language: Fortran
Desmond:
  match: 'g?desmond'
  motifs: [N-body methods, Spectral methods]
  language: C++
ESPResSo:
  match: 'pypresso'
  motifs: [N-body methods]
  language: C++
LIGGGHTS:
  match: 'liggghts~'
  motifs: [N-body methods]
  language: C++
RASPA:
  match: 'raspa\d?'
  motifs: [Monte Carlo]
  language: C
PLUMED:
  match: 'plumed'
  motifs: [Data analysis]
  language: C++
i-PI:
  match: 'i-pi'
  motifs: [N-body methods]
  language: Python
n2p2:
  match: 'nnp-(train|scaling|predict|dataset|norm|prune)'
  motifs: [Machine learning, N-body methods]
  language: C++
QUIP:
  match: ['gap_fit', 'quip']
  motifs: [Machine learning, Dense linear algebra]
  language: Fortran
VAMPIRE:
  match: 'vampire(-(serial|parallel|cuda))?'
  motifs: [N-body methods, Monte Carlo]
  language: C++
SPARTA:
  match: ['spa_(mpi|serial|kokkos)\w*', 'sparta~']
  motifs: [Monte Carlo]
  language: C++
Rosetta:
  match: '\w+\.(mpi|default|static)\w*\.linux(gcc|icc|clang)release'
  motifs: [Monte Carlo]
  language: C++
AutoDock:
  match: ['vina', 'autodock(4|_gpu\w*)']
  motifs: [Monte Carlo]
  language: C++
RELION:
  match: 'relion(_\w+)?'
  motifs: [Spectral methods, Data analysis]
  language: C++

# Fluids and engineering

OpenFOAM:
  match:
    - '(?-i)\w+Foam(\dD)?'
    - 'foam(run|multirun|to\w+|postprocess)'
    - '(de|re)(compose|construct|distribute)par(mesh)?'
    - '(block|snappyhex|check|renumber|extrude|refine)mesh'
    - '(set|map)fields'
    - 'toposet'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
Code_Saturne:
  match: ['cs_solver(_\w+)?', 'code_saturne']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C
SU2:
  match: 'su2_(cfd|def|dot|sol|geo)(_\w+)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
Nek5000:
  match: 'nek5000~'
  motifs: [Unstructured grids, Spectral methods]
  language: Fortran
NekRS:
  match: 'nekrs(-fp32)?'
  motifs: [Unstructured grids, Spectral methods]
  language: C++
Neko:
  match: '(turbo)?neko'
  motifs: [Unstructured grids, Spectral methods]
  language: Fortran
Nektar++:
  match:
    - '(incnavierstokes|compressibleflow|adr|acoustic|shallowwater|cardiacep|pulsewave)solver(-\w+)?'
    - 'fieldconvert'
    - 'nekmesh'
  motifs: [Unstructured grids, Spectral methods]
  language: C++
Xcompact3d:
  match: '(x|in)compact3d~'
  motifs: [Structured grids, Spectral methods]
  language: Fortran
OpenSBLI:
  match: 'opensbli([-_.].*)?'
  motifs: [Structured grids]
  language: C++
SBLI:
  match: 'pdns3d\.x'
  motifs: [Structured grids]
  language: Fortran
SENGA:
  match: 'senga\+?\d?([-_.].*)?'
  motifs: [Structured grids]
  language: Fortran
STREAmS:
  match: 'streams(_2)?\.exe'
  motifs: [Structured grids]
  language: Fortran
ASTR:
  match: 'astr'
  motifs: [Structured grids]
  language: Fortran
Hydro3D:
  match: 'hydro3d~'
  motifs: [Structured grids]
  language: Fortran
CaNS:
  match: 'cans'
  motifs: [Structured grids, Spectral methods]
  language: Fortran
UCNS3D:
  match: 'ucns3d(_p)?'
  motifs: [Unstructured grids]
  language: Fortran
PyFR:
  match: 'pyfr'
  motifs: [Unstructured grids]
  language: Python
FLEXI:
  match: 'flexi'
  motifs: [Unstructured grids]
  language: Fortran
FUN3D:
  match: 'nodet(_mpi)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
OVERFLOW:
  match: ['overflowmpi', 'overrunmpi']
  motifs: [Structured grids]
  language: Fortran
AVBP:
  match: 'avbp([-_.].*)?'
  motifs: [Unstructured grids]
  language: Fortran
Alya:
  match: 'alya~'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
Nalu-Wind:
  match: 'nalux'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
AMR-Wind:
  match: 'amr_wind'
  motifs: [Structured grids]
  language: C++
Pele:
  match: 'pele(c|lm|lmex)[23]d\..*'
  motifs: [Structured grids]
  language: C++
MFiX:
  match: 'mfix(solver)?(_(dmp|smp|dmp_smp))?~'
  motifs: [Structured grids, N-body methods]
  language: Fortran
ECOGEN:
  match: 'ecogen'
  motifs: [Unstructured grids]
  language: C++
HemeLB:
  match: ['hemelb~', 'hemepure~']
  motifs: [Structured grids]
  language: C++
Ludwig:
  match: 'ludwig\.exe'
  motifs: [Structured grids]
  language: C
DualSPHysics:
  match: 'dualsphysics[\w.]*'
  motifs: [N-body methods]
  language: C++
FDS:
  match: 'fds(_(impi|ompi|mpi)\w*|_openmp)?'
  motifs: [Structured grids]
  language: Fortran
Fluidity:
  match: 'fluidity'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
TELEMAC:
  match: '(out_(user_)?)?(telemac[23]d|tomawac|artemis)(\.py)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
Ansys Fluent:
  match: 'fluent(_mpi)?~'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C
Ansys CFX:
  match: ['cfx5solve', 'solver-mpi\.exe']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
STAR-CCM+:
  match: 'star-?ccm\+'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
CONVERGE:
  match: 'converge-(intelmpi|openmpi|mpich|hpcx)'
  motifs: [Structured grids]
  language: C
LS-DYNA:
  match: ['ls-?dyna([-_.].*)?', 'mpp971\w*', 'mpp-?dyna\w*']
  motifs: [Unstructured grids]
  language: Fortran
Abaqus:
  match: ['abaqus', 'abq\d{4}\w*']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
OpenRadioss:
  match: '(engine|starter)_linux(64|a64)\w*'
  motifs: [Unstructured grids]
  language: Fortran
COMSOL:
  match: 'comsol(launcher)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
Elmer:
  match: 'elmer(solver|grid)(_mpi)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
CalculiX:
  match: 'ccx~'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
code_aster:
  match: ['run_aster', 'as_run']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
MOOSE:
  match: '(moose\w*|combined|bison|marmot|cardinal)-(opt|dbg|oprof|devel)'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
FEniCS:
  match: 'dolfinx?([-_.].*)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
FreeFEM:
  match: ['freefem\+\+(-(mpi|nw))?', 'ff-mpirun']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
openCARP:
  match: ['opencarp~', 'carp\.(pt|petsc|debug\.petsc)']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
Meep:
  match: 'meep(-\w*mpi\w*)?'
  motifs: [Structured grids]
  language: C++

# Weather, climate and the Earth

Met Office UM:
  match: ['um[-_](atmos|recon|scm)(\.exe)?', 'qxreconf(\.exe)?']
  motifs: [Structured grids]
  language: Fortran
LFRic:
  match: ['lfric(_atm)?', 'gungho(_model)?']
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
MONC:
  match: 'monc(_driver)?(\.exe)?'
  motifs: [Structured grids]
  language: Fortran
JULES:
  match: 'jules(\.exe)?'
  motifs: [Structured grids]
  language: Fortran
NEMO:
  match: ['nemo~', 'opa(\.exe)?', 'rebuild_nemo(\.exe)?']
  motifs: [Structured grids]
  language: Fortran
XIOS:
  match: 'xios(_server)?~'
  motifs: [Data analysis]
  language: C++
MITgcm:
  match: 'mitgcmuv([-_.].*)?'
  motifs: [Structured grids]
  language: Fortran
WRF:
  match: '(wrf|real|ideal|ndown|ungrib|metgrid|geogrid|da_wrfvar|wrf_hydro)\.exe'
  motifs: [Structured grids]
  language: Fortran
CESM:
  match: 'cesm(\.exe)?'
  motifs: [Structured grids]
  language: Fortran
E3SM:
  match: 'e3sm(\.exe)?'
  motifs: [Structured grids, Unstructured grids]
  language: Fortran
ICON:
  match: 'icon(\.(x|exe))?'
  motifs: [Unstructured grids]
  language: Fortran
IFS:
  match: ['ifsmaster(\.(sp|dp))?', 'oifs', 'masterodb']
  motifs: [Spectral methods, Structured grids]
  language: Fortran
ECHAM:
  match: 'echam\d?'
  motifs: [Spectral methods, Structured grids]
  language: Fortran
COSMO:
  match: ['lmparbin\w*', 'int2lm']
  motifs: [Structured grids]
  language: Fortran
MPAS:
  match: ['(init_)?atmosphere_model', 'ocean_model']
  motifs: [Unstructured grids]
  language: Fortran
UFS:
  match: ['ufs_(weather_)?model(\.x)?', 'fv3\.exe']
  motifs: [Structured grids]
  language: Fortran
GEOS-Chem:
  match: ['gchp', 'gcclassic']
  motifs: [Structured grids]
  language: Fortran
CMAQ:
  match: 'cctm_\w+(\.exe)?'
  motifs: [Structured grids]
  language: Fortran
Meso-NH:
  match: 'mesonh([-_.].*)?'
  motifs: [Structured grids]
  language: Fortran
PALM:
  match: 'palm(run)?'
  motifs: [Structured grids]
  language: Fortran
CM1:
  match: 'cm1\.exe'
  motifs: [Structured grids]
  language: Fortran
RegCM:
  match: 'regcmmpi\w*'
  motifs: [Structured grids]
  language: Fortran
MOM:
  match: ['mom[56]~', 'fms_\w+\.x']
  motifs: [Structured grids]
  language: Fortran
ROMS:
  match: ['(roms|ocean)[mg]', 'coawstm', 'croco']
  motifs: [Structured grids]
  language: Fortran
FESOM:
  match: 'fesom\.x'
  motifs: [Unstructured grids]
  language: Fortran
FVCOM:
  match: 'fvcom~'
  motifs: [Unstructured grids]
  language: Fortran
SCHISM:
  match: 'pschism\w*(-\w+)?'
  motifs: [Unstructured grids]
  language: Fortran
ADCIRC:
  match: 'p?adc(irc|swan|prep)'
  motifs: [Unstructured grids]
  language: Fortran
WAVEWATCH III:
  match: 'ww3_\w+'
  motifs: [Structured grids, Spectral methods]
  language: Fortran
SWAN:
  match: 'swan\.exe'
  motifs: [Structured grids, Spectral methods]
  language: Fortran
CICE:
  match: 'cice(\.exe)?'
  motifs: [Structured grids]
  language: Fortran
BISICLES:
  match: '(bi|uni)s?icles'
  motifs: [Structured grids]
  language: C++
PISM:
  match: 'pismr?'
  motifs: [Structured grids]
  language: C++
ParFlow:
  match: 'parflow'
  motifs: [Structured grids, Sparse linear algebra]
  language: C
PFLOTRAN:
  match: 'pflotran'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
Flow123d:
  match: 'flow123d'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
SPECFEM:
  match: ['x(specfem|meshfem)[23]d', 'xgenerate_databases', 'xdecompose_mesh']
  motifs: [Unstructured grids, Spectral methods]
  language: Fortran
SeisSol:
  match: 'seissol(_\w+)?'
  motifs: [Unstructured grids]
  language: C++
AxiSEM:
  match: 'axisem(3d)?'
  motifs: [Unstructured grids, Spectral methods]
  language: Fortran
Salvus:
  match: 'salvus'
  motifs: [Unstructured grids, Spectral methods]
  language: C++
SW4:
  match: 'sw4(lite)?'
  motifs: [Structured grids]
  language: C++
ASPECT:
  match: 'aspect(-release|-debug)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: C++
TERRA:
  match: 'terra(\..*)?'
  motifs: [Structured grids]
  language: Fortran
CitcomS:
  match: 'citcoms(full|regional)?'
  motifs: [Structured grids, Sparse linear algebra]
  language: C

# Plasma, nuclear and particle physics

EPOCH:
  match: 'epoch[123]d([-_.].*)?'
  motifs: [Particle-in-cell]
  language: Fortran
Smilei:
  match: 'smilei(_test)?'
  motifs: [Particle-in-cell]
  language: C++
WarpX:
  match: 'warpx([-_.].*)?'
  motifs: [Particle-in-cell]
  language: C++
OSIRIS:
  match: 'osiris(-[123]d\.e)?'
  motifs: [Particle-in-cell]
  language: Fortran
PIConGPU:
  match: 'picongpu'
  motifs: [Particle-in-cell]
  language: C++
PICLas:
  match: 'piclas'
  motifs: [Particle-in-cell, Monte Carlo]
  language: Fortran
iPIC3D:
  match: ['ipic3d', 'ecsim']
  motifs: [Particle-in-cell]
  language: C++
XGC:
  match: 'xgc[a1]?(-\w+)*'
  motifs: [Particle-in-cell]
  language: Fortran
GS2:
  match: 'gs2~'
  motifs: [Spectral methods, Structured grids]
  language: Fortran
stella:
  match: 'stella'
  motifs: [Spectral methods, Structured grids]
  language: Fortran
GKW:
  match: 'gkw~'
  motifs: [Spectral methods, Structured grids]
  language: Fortran
GENE:
  match: ['gene', 'gene_(mpi|gpu|cray|intel|gnu)\w*']
  motifs: [Spectral methods, Structured grids]
  language: Fortran
CGYRO:
  match: 'cgyro'
  motifs: [Spectral methods, Structured grids]
  language: Fortran
BOUT++:
  match: ['bout\+\+', 'hermes-[23]']
  motifs: [Structured grids]
  language: C++
JOREK:
  match: 'jorek(_model\d+)?'
  motifs: [Unstructured grids, Sparse linear algebra]
  language: Fortran
ReMKiT1D:
  match: 'remkit1d'
  motifs: [Structured grids, Sparse linear algebra]
  language: Fortran
Vlasiator:
  match: 'vlasiator'
  motifs: [Structured grids]
  language: C++
OpenMC:
  match: 'openmc'
  motifs: [Monte Carlo]
  language: C++
MCNP:
  match: 'mcnp[56x]?(\.mpi)?'
  motifs: [Monte Carlo]
  language: Fortran
Serpent:
  match: 'sss2'
  motifs: [Monte Carlo]
  language: C
MILC:
  match: ['su3_\w+', 'ks_spectrum\w*']
  motifs: [Structured grids, Monte Carlo]
  language: C
Chroma:
  match: ['chroma', 'purgaug']
  motifs: [Structured grids, Monte Carlo]
  language: C++
Grid:
  match: ['hadronsxmlrun', 'benchmark_(dwf|itt|wilson)\w*']
  motifs: [Structured grids, Monte Carlo]
  language: C++
openQCD:
  match: 'qcd[12]'
  motifs: [Structured grids, Monte Carlo]
  language: C

# Astrophysics

GADGET:
  match: '(p-)?gadget-?[234]?'
  motifs: [N-body methods]
  language: C++
AREPO:
  match: 'arepo~'
  motifs: [N-body methods, Unstructured grids]
  language: C
SWIFT:
  match: ['swift_mpi', 'swiftsim']
  motifs: [N-body methods]
  language: C
GIZMO:
  match: 'gizmo'
  motifs: [N-body methods]
  language: C
RAMSES:
  match: 'ramses[123]d~'
  motifs: [Structured grids, N-body methods]
  language: Fortran
Enzo:
  match: 'enzo(-e|\.exe)?'
  motifs: [Structured grids, N-body methods]
  language: C++
FLASH:
  match: 'flash([345]|-?x)'
  motifs: [Structured grids]
  language: Fortran
Athena++:
  match: 'athena(k|pk|\+\+)?'
  motifs: [Structured grids]
  language: C++
PLUTO:
  match: 'pluto'
  motifs: [Structured grids]
  language: C
Einstein Toolkit:
  match: 'cactus_\w+'
  motifs: [Structured grids]
  language: C++
Phantom:
  match: 'phantom(setup)?'
  motifs: [N-body methods]
  language: Fortran
ChaNGa:
  match: 'changa(\.\w+)?'
  motifs: [N-body methods]
  language: C++
MPI-AMRVAC:
  match: 'amrvac'
  motifs: [Structured grids]
  language: Fortran

# Life sciences

BLAST:
  match: ['t?blast[npx]', 'psiblast', 'mpiblast']
  motifs: [Data analysis]
  language: C++
BWA:
  match: 'bwa(-mem2)?'
  motifs: [Data analysis]
  language: C
Bowtie:
  match: 'bowtie2?(-(align|build)(-[sl])?)?'
  motifs: [Data analysis]
  language: C++
SAMtools:
  match: '(sam|bcf)tools'
  motifs: [Data analysis]
  language: C
HMMER:
  match: ['hmm(search|scan|build)', 'jackhmmer']
  motifs: [Data analysis]
  language: C
RAxML:
  match: 'raxml(-ng(-mpi)?|hpc[-\w]*)'
  motifs: [Graph algorithms]
  language: C++
IQ-TREE:
  match: 'iqtree[23]?(-mpi)?'
  motifs: [Graph algorithms]
  language: C++
MrBayes:
  match: ['mb-mpi', 'mrbayes']
  motifs: [Monte Carlo]
  language: C
NEURON:
  match: 'nrniv'
  motifs: [Sparse linear algebra]
  language: C++

# Analysis and visualisation

ParaView:
  match: ['pv(batch|server|python|dataserver|renderserver)', 'paraview']
  motifs: [Visualisation]
  language: C++
VisIt:
  match: ['visit', 'engine_par']
  motifs: [Visualisation]
  language: C++
NCO:
  match: 'nc(ks|ecat|rcat|ra|ea|es|ap2|atted|bo|diff|wa|pdq|rename)'
  motifs: [Data analysis]
  language: C
CDO:
  match: 'cdo'
  motifs: [Data analysis]
  language: C++
NetCDF tools:
  match: 'nc(copy|dump|gen)'
  motifs: [Data analysis]
  language: C
ParMETIS:
  match: '(par|gp|nd)metis'
  motifs: [Graph algorithms]
  language: C

# Benchmarks

HPL:
  match: 'xhpl([-_.].*)?'
  motifs: [Benchmarks]
  language: C
HPCG:
  match: 'xhpcg([-_.].*)?'
  motifs: [Benchmarks]
  language: C++
HPC Challenge:
  match: 'hpcc'
  motifs: [Benchmarks]
  language: C
OSU benchmarks:
  match: 'osu_\w+'
  motifs: [Benchmarks]
  language: C
Intel MPI Benchmarks:
  match: 'imb-\w+'
  motifs: [Benchmarks]
  language: C++
NAS Parallel Benchmarks:
  match: '(bt|cg|ep|ft|is|lu|mg|sp|dt)(-mz)?\.[swa-f](\.\d+)?\.x'
  motifs: [Benchmarks]
  language: Fortran
STREAM:
  match: 'stream(_(c|f|mpi|omp))?(\.exe)?'
  motifs: [Benchmarks]
  language: C
IOR:
  match: ['ior', 'mdtest', 'io500']
  motifs: [Benchmarks]
  language: C
Graph500:
  match: 'graph500_\w+'
  motifs: [Benchmarks]
  language: C
CloverLeaf:
  match: 'clover_?leaf\w*'
  motifs: [Benchmarks]
  language: Fortran
LULESH:
  match: 'lulesh~'
  motifs: [Benchmarks]
  language: C++
ExaMiniMD:
  match: 'examinimd'
  motifs: [Benchmarks]
  language: C++

# Interpreters, launchers and tools. A name above wins over these.

No srun:
  match: 'no_srun'
  generic: true
Python:
  match: ['i?python[\d.]*(-mpi)?', 'pypy3?', 'torchrun', 'jupyter(-\w+)?', '[^/]+\.py']
  motifs: [Scripting]
  language: Python
  generic: true
Julia:
  match: 'julia'
  motifs: [Scripting]
  language: Julia
  generic: true
R:
  match: ['r', 'rscript']
  motifs: [Scripting]
  language: R
  generic: true
MATLAB:
  match: ['matlab', 'octave(-cli)?']
  motifs: [Scripting]
  language: MATLAB
  generic: true
Java:
  match: 'java'
  motifs: [Scripting]
  language: Java
  generic: true
Shell:
  match: '(ba|da|z|k|t?c)?sh'
  motifs: [Scripting]
  language: Shell
  generic: true
Container:
  match: ['singularity', 'apptainer', 'shifter', 'podman(-hpc)?', 'ch-run', 'enroot', 'sarus']
  generic: true
MPI launcher:
  match: ['mpirun', 'mpiexec(\.hydra)?', 'orted', 'prted', 'hydra_(pmi|bstrap)_proxy', 'pmi_proxy']
  generic: true
System tools:
  match:
    - 'hostname'
    - 'mkdir'
    - 'rm'
    - 'cp'
    - 'mv'
    - 'ls'
    - 'cat'
    - 'echo'
    - 'env'
    - 'printenv'
    - 'date'
    - 'sleep'
    - 'true'
    - 'tar'
    - 'rsync'
    - 'stdbuf'
    - 'nvidia-smi'
    - 'rocm-smi'
    - 'lscpu'
    - 'numactl'
    - 'xthi'
  motifs: [Utilities]
  language: C
  generic: true
