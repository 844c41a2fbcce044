"""Every mechanic, by name. A hidden set draws from these."""

from playproof.games.arcade.engine.mechanic import Mechanic
from playproof.games.arcade.mechanics.bombs import Bombs
from playproof.games.arcade.mechanics.boulders import Boulders
from playproof.games.arcade.mechanics.crates import Crates
from playproof.games.arcade.mechanics.currents import Currents
from playproof.games.arcade.mechanics.flames import Flames
from playproof.games.arcade.mechanics.gems import Gems
from playproof.games.arcade.mechanics.guards import Guards
from playproof.games.arcade.mechanics.hunters import Hunters
from playproof.games.arcade.mechanics.ice import Ice
from playproof.games.arcade.mechanics.keys import Keys
from playproof.games.arcade.mechanics.lamps import Lamps
from playproof.games.arcade.mechanics.levers import Levers
from playproof.games.arcade.mechanics.pads import Pads
from playproof.games.arcade.mechanics.portals import Portals
from playproof.games.arcade.mechanics.springs import Springs
from playproof.games.arcade.mechanics.statues import Statues
from playproof.games.arcade.mechanics.tiles import Tiles
from playproof.games.arcade.mechanics.turnstiles import Turnstiles
from playproof.games.arcade.mechanics.twin import Twin

MECHANICS: dict[str, type[Mechanic]] = {
    "bombs": Bombs,
    "boulders": Boulders,
    "crates": Crates,
    "currents": Currents,
    "flames": Flames,
    "gems": Gems,
    "guards": Guards,
    "hunters": Hunters,
    "ice": Ice,
    "keys": Keys,
    "lamps": Lamps,
    "levers": Levers,
    "pads": Pads,
    "portals": Portals,
    "springs": Springs,
    "statues": Statues,
    "tiles": Tiles,
    "turnstiles": Turnstiles,
    "twin": Twin,
}
