"""Small experiments that must restart exactly, and give the same on several ranks."""

from inputs import DSF, ELECTRONS, PME, RIGID, barostat, chains, crystal, liquid, salt, stage, thermostat

GROUPS = """groups = ( { name = "a"; ids = [1, 40]; }, { name = "b"; ids = [41, 100]; frozen = "z"; },
                       { name = "c"; ids = [101, 140]; }, { name = "pka"; ids = [150, 150]; } );"""
TIP = """external = ( { name = "tip"; energy = "5*max(0, 1.5*t - sqrt((x - 3)^2 + (y - 3)^2 + (z - 3)^2))^3"; },
                      { name = "hold"; group = "c"; energy = "m*(dx^2 + dz^2)"; } );"""
SPRING = 'springs = { name = "pull"; between = ["a", "c"]; k = 30; r0 = [2, 1]; };'
MOVE = 'moves = { group = "a"; velocity = [0.4, 0, -0.2]; };'
RECOIL = 'kick = { group = "pka"; velocity = [20, 7, 3]; }; max_move = 0.02;'
BATHS = """thermostat = ( { group = "a"; kind = "nose-hoover"; temperature = [2, 3]; tau = 0.3; },
                          { group = "b"; kind = "langevin"; temperature = 1; tau = 0.3; },
                          { group = "c"; kind = "bussi"; temperature = 0.5; tau = 0.3; axes = "yz"; } );"""
TRICLINIC = 'coupling = "triclinic";'
PROFILE = 'profile = { every = 30; sample = 3; axis = "z"; bins = 4; };'
TABLES = f"heat_flux = {{ every = 7; }}; {PROFILE}"


def with_tables(text, tables=TABLES):
    return text.replace("final =", f"{tables} final =")


def driven(options, extra="", groups=GROUPS):
    return with_tables(liquid(stage(options), extra=groups + extra))


UNFROZEN = GROUPS.replace('frozen = "z";', "")
FOR_RANKS = {
    "external-spring": driven(TIP + SPRING),
    "move-langevin": driven(MOVE + thermostat("langevin")),
    "baths": driven(BATHS),
    "recoil": driven(RECOIL + TIP + BATHS),
    "shear": driven("strain_rate = [0, 0, 0, 1, -1.2, 1.4];" + thermostat("nose-hoover"), groups=""),
    "mtk-spring": driven(SPRING + thermostat("bussi") + barostat("mtk", TRICLINIC), groups=UNFROZEN),
    "c-rescale-shear": driven(
        "strain_rate = [0, 0, 0, 0, 0, 1.2];" + thermostat("langevin") + barostat("c-rescale", TRICLINIC), groups=""
    ),
    "minimize": with_tables(
        liquid(
            f"""( {{ steps = 100; dt = 0.005; {MOVE} }},
                  {{ minimize = {{ force_tolerance = 1e-9; max_steps = 30; pressure = 1; {TRICLINIC} }}; {TIP} }},
                  {{ steps = 70; {BATHS} }} )""",
            extra=GROUPS,
        )
    ),
    "eam": with_tables(crystal("Cu", "fcc", 3.615, "eam", "Cu_u3.eam")),
    "tersoff": with_tables(crystal("Si", "diamond", 5.431, "tersoff", "Si.tersoff")),
    "dsf": with_tables(salt(DSF).replace("dt = 0.003;", 'dt = 0.003; external = { name = "e"; energy = "q*dx"; };')),
}
DRIVEN = FOR_RANKS | {
    "recoil-electrons": driven(RECOIL, ELECTRONS, UNFROZEN),
    "rigid-shear": with_tables(chains(PME, RIGID, "strain_rate = [0, 0, 0, 0, 2, 0];" + thermostat("bussi")), PROFILE),
}
