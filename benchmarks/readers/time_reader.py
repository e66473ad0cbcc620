"""Print the seconds of one tick of Manki's hurtboxes: `plain`, or `fading` on every tick."""

import sys
import time

import rigtool

TICKS = 3000

if __name__ == "__main__":
    character = rigtool.BakedCharacter("rigs/manki.json")
    playhead, fading = character.playhead(), sys.argv[1] == "fading"
    start = time.perf_counter()
    for tick in range(TICKS):
        playhead.advance()
        if fading and tick % 5 == 0:
            playhead.play("Run" if tick % 10 else "lmb_1")
        character.hurtboxes(playhead, (1, 0, 2), 0.5)
    print((time.perf_counter() - start) / TICKS)
