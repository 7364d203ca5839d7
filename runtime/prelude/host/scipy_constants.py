"""`scipy.constants`: the CODATA 2022 values, to the bit as SciPy 1.17 has them."""

from _pyk import host

# Mathematics
pi = 3.141592653589793
golden = golden_ratio = 1.618033988749895

# Physics
c = speed_of_light = 299792458.0
mu_0 = 1.25663706127e-06
epsilon_0 = 8.8541878188e-12
h = Planck = 6.62607015e-34
hbar = 1.0545718176461565e-34
G = gravitational_constant = 6.6743e-11
g = 9.80665
e = elementary_charge = eV = electron_volt = 1.602176634e-19
R = gas_constant = 8.31446261815324
alpha = fine_structure = 0.0072973525643
N_A = Avogadro = 6.02214076e23
k = Boltzmann = 1.380649e-23
sigma = Stefan_Boltzmann = 5.6703744191844314e-08
Wien = 0.0028977719551851727
Rydberg = 10973731.568157
m_e = electron_mass = 9.1093837139e-31
m_p = proton_mass = 1.67262192595e-27
m_n = neutron_mass = 1.67492750056e-27
m_u = u = atomic_mass = 1.66053906892e-27

# Prefixes
yotta = 1e24
zetta = 1e21
exa = 1e18
peta = 1000000000000000.0
tera = 1000000000000.0
giga = 1000000000.0
mega = 1000000.0
kilo = 1000.0
hecto = 100.0
deka = 10.0
deci = 0.1
centi = 0.01
milli = 0.001
micro = 1e-06
nano = 1e-09
pico = 1e-12
femto = 1e-15
atto = 1e-18
zepto = 1e-21
yocto = 1e-24
kibi = 1024
mebi = 1048576
gibi = 1073741824
tebi = 1099511627776

# Units in SI
gram = 0.001
metric_ton = 1000.0
pound = lb = 0.45359236999999997
ounce = oz = 0.028349523124999998
degree = 0.017453292519943295
arcmin = arcminute = 0.0002908882086657216
arcsec = arcsecond = 4.84813681109536e-06
minute = 60.0
hour = 3600.0
day = 86400.0
week = 604800.0
year = 31536000.0
Julian_year = 31557600.0
inch = 0.0254
foot = 0.30479999999999996
yard = 0.9143999999999999
mile = 1609.3439999999998
nautical_mile = 1852.0
fermi = 1e-15
angstrom = 1e-10
micron = 1e-06
au = astronomical_unit = 149597870700.0
light_year = 9460730472580800.0
parsec = 3.085677581491367e16
atm = atmosphere = 101325.0
bar = 100000.0
torr = mmHg = 133.32236842105263
psi = 6894.757293168361
hectare = 10000.0
liter = litre = 0.001
kmh = 0.2777777777777778
mph = 0.44703999999999994
mach = speed_of_sound = 340.5
knot = 0.5144444444444445
zero_Celsius = 273.15
calorie = 4.184
erg = 1e-07
hp = horsepower = 745.6998715822701
dyn = dyne = 1e-05

_PHYSICAL = {
    "Avogadro constant": (6.02214076e23, "mol^-1", 0.0),
    "Bohr magneton": (9.2740100657e-24, "J T^-1", 2.9e-33),
    "Bohr radius": (5.29177210544e-11, "m", 8.2e-21),
    "Boltzmann constant": (1.380649e-23, "J K^-1", 0.0),
    "Boltzmann constant in eV/K": (8.617333262145179e-05, "eV K^-1", 0.0),
    "Compton wavelength": (2.42631023538e-12, "m", 7.6e-22),
    "Faraday constant": (96485.33212331001, "C mol^-1", 0.0),
    "Hartree energy": (4.359744722206e-18, "J", 4.8e-30),
    "Hartree energy in eV": (27.211386245981, "eV", 3e-11),
    "Planck constant": (6.62607015e-34, "J Hz^-1", 0.0),
    "Rydberg constant times hc in eV": (13.60569312299, "eV", 1.5e-11),
    "Thomson cross section": (6.6524587051e-29, "m^2", 6.2e-38),
    "alpha particle mass": (6.644657345e-27, "kg", 2.1e-36),
    "atomic mass constant": (1.66053906892e-27, "kg", 5.2e-37),
    "atomic unit of electric field": (514220675112.0, "V m^-1", 80.0),
    "atomic unit of energy": (4.359744722206e-18, "J", 4.8e-30),
    "atomic unit of length": (5.29177210544e-11, "m", 8.2e-21),
    "atomic unit of time": (2.4188843265864e-17, "s", 2.6e-29),
    "atomic unit of velocity": (2187691.26216, "m s^-1", 0.00034),
    "characteristic impedance of vacuum": (376.730313412, "ohm", 5.9e-08),
    "classical electron radius": (2.8179403205e-15, "m", 1.3e-24),
    "deuteron mass": (3.3435837768e-27, "kg", 1e-36),
    "electron mass": (9.1093837139e-31, "kg", 2.8e-40),
    "electron mass energy equivalent": (8.187105788e-14, "J", 2.6e-23),
    "electron mass energy equivalent in MeV": (0.51099895069, "MeV", 1.6e-10),
    "electron volt": (1.602176634e-19, "J", 0.0),
    "elementary charge": (1.602176634e-19, "C", 0.0),
    "fine-structure constant": (0.0072973525643, "", 1.1e-12),
    "muon mass": (1.883531627e-28, "kg", 4.2e-36),
    "neutron mass": (1.67492750056e-27, "kg", 8.5e-37),
    "nuclear magneton": (5.0507837393e-27, "J T^-1", 1.6e-36),
    "proton mass": (1.67262192595e-27, "kg", 5.2e-37),
    "proton mass energy equivalent in MeV": (938.27208943, "MeV", 2.9e-07),
    "reduced Compton wavelength": (3.8615926744e-13, "m", 1.2e-22),
    "reduced Planck constant": (1.0545718176461565e-34, "J s", 0.0),
    "speed of light in vacuum": (299792458.0, "m s^-1", 0.0),
    "vacuum electric permittivity": (8.8541878188e-12, "F m^-1", 1.4e-21),
    "vacuum mag. permeability": (1.25663706127e-06, "N A^-2", 2e-16),
}


class _Constants:
    def __getitem__(self, key):
        return _PHYSICAL.get(key, host.unknown(f"SciPy's `{key}` is not known at compile time"))


physical_constants = _Constants()


def value(key):
    return physical_constants[key][0]
