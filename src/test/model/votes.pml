/*
 * Rot against the resync's vote, a copy and a scrub, for one block. The members are the first replicas, and the last one is
 * a copy's target. A block rots once, to garbage or to the value that it had before the last write, as zeros do.
 */
#include "sets.h"

#ifndef REPLICAS
#define REPLICAS 4
#endif

/* Guards */
#define RESYNC_BY_MAJORITY 1   /* A resync takes the first member only in a tie. */
#define RESYNC_ONLY_MARKED 2   /* A resync leaves regions that are not marked. */
#define COPY_READS_TWO 3       /* A copy reads from two members where there are two. */
#define TIE_IS_DISPUTED 4      /* A copy whose sources tie records a dispute, and no majority settles that. */
#define TARGET_KEEPS_BLOCK 5   /* In a tie, a target that agrees with a member is left as it is. */
#define READS_VOTE 6           /* Until the resync, a read in a marked region goes through the vote. */
#define READS_MEND 7           /* Such a read mends the block before it answers. */

#define OLD 1
#define NEW 2
#define GARBAGE 3
#define TARGET (REPLICAS - 1)

byte block[REPLICAS];
byte members;
bool marked, mayDiffer, disputed;

/* The truth, which no step of the protocol reads. */
byte rotten;    /* whose block is rot, or a copy of it */
bool hasRotted;
byte lastRead;

byte i, j, votes, most, winner; /* 0 between steps */
bool tie;

#define GOOD WITHOUT(members, rotten)

/* Finds the first of the members whose value has the most votes. */
inline count(voters) {
  EACH(i) {
    votes = 0;
    EACH(j) {
      votes = votes + (HAS(members, i) && HAS(voters, j) && block[i] == block[j])
    }
    if
    :: votes > most -> most = votes;
       winner = i;
       tie = false
    :: votes > 0 && votes == most && block[i] != block[winner] -> tie = true
    :: else
    fi
  }
}

inline takeFirst() {
  winner = 0;
  do
  :: !HAS(members, winner) -> winner++
  :: else -> break
  od;
  tie = false
}

inline overwrite(r) {
  block[r] = block[winner];
  rotten = (HAS(rotten, winner) -> rotten | ONE(r) : WITHOUT(rotten, ONE(r)))
}

/* P10: rot overwrites no good copy. In a marked region, a copy counts as good only if another member confirms it. */
inline checkWinner() {
  EACH(i) {
    EACH(j) {
      assert(!(HAS(rotten, winner) && block[i] != block[winner] && HAS(GOOD, i) &&
               (!marked || i != j && HAS(GOOD, j) && block[i] == block[j])))
    }
  }
}

inline mend() {
  count(members);
  if
  :: !KEPT(RESYNC_BY_MAJORITY) -> takeFirst()
  :: else
  fi;
  checkWinner();
  EACH(i) {
    if
    :: HAS(members, i) && block[i] != block[winner] -> overwrite(i)
    :: else
    fi
  }
  mayDiffer = false
}

inline answer(value) {
  assert(hasRotted || lastRead == 0 || lastRead == value); /* Two reads with no write between them agree. */
  lastRead = value
}

inline forget() {
  i = 0;
  j = 0;
  votes = 0;
  most = 0;
  winner = 0;
  tie = false
}

proctype Engine() {
end:
  do
  :: d_step { /* the resync */
       mayDiffer && GUARD(RESYNC_ONLY_MARKED, marked) -> mend();
       forget()
     }
  :: d_step { /* a read through the vote */
       mayDiffer && marked ->
       if
       :: KEPT(READS_MEND) -> mend()
       :: else -> count(members)
       fi;
       answer(block[winner]);
       forget()
     }
  :: d_step { /* a rebuild or a catch-up, and its splice */
       !HAS(members, TARGET) && !(mayDiffer && marked) ->
       count(members);
       if
       :: !KEPT(COPY_READS_TWO) -> takeFirst()
       :: else
       fi;
       EACH(i) {
         winner = (KEPT(TARGET_KEEPS_BLOCK) && tie && HAS(members, i) && block[i] == block[TARGET] -> i : winner)
       }
       EACH(i) {
         assert(!(HAS(rotten, winner) && HAS(GOOD, i) && (!tie || block[i] == block[TARGET]))) /* P10 */
       }
       disputed = tie && KEPT(TIE_IS_DISPUTED);
       overwrite(TARGET);
       members = members | ONE(TARGET);
       forget()
     }
  :: d_step { /* a scrub */
       !(mayDiffer && marked) && !disputed -> count(members);
       if
       :: !tie -> mend()
       :: else
       fi;
       forget()
     }
  od
}

proctype Replica(byte r) {
end:
  do
  :: d_step { /* a read from this member alone */
       HAS(members, r) && GUARD(READS_VOTE, !(mayDiffer && marked)) -> answer(block[r])
     }
  :: d_step { /* it is dropped */
       HAS(members, r) && members != ONE(r) -> members = WITHOUT(members, ONE(r))
     }
  :: atomic { /* its block rots */
       !hasRotted && HAS(members, r) -> hasRotted = true;
       rotten = ONE(r);
       if
       :: block[r] = GARBAGE
       :: block[r] == NEW && !marked -> block[r] = OLD
       fi
     }
  od
}

/* The engine starts after an unclean stop. A write in doubt has reached any of the members. */
init {
  byte r;
  atomic {
    members = FIRST(TARGET);
    mayDiffer = true;
    if
    :: marked = true
    :: marked = false
    fi;
    EACH(r) {
      if
      :: block[r] = NEW
      :: marked || r == TARGET -> block[r] = OLD
      fi;
      run Replica(r)
    }
    run Engine()
  }
}
