-- A castle garrison. Two shifts take turns to keep watch, eat and sleep. A guard who is sure of an intruder runs for
-- the bell, while the others close in. Once the intruder is lost they comb the castle together, and then stand down.
--
-- It uses whichever of these smart objects the level has: "post", "table", "bed", "exit", and a "bell" whose
-- message is "alarm". A guard's memory may hold a `route` to walk, and a `shift`: 0 for days, or 12 for nights.
-- luacheck: read globals behaviour
local B = behaviour

local QUIET_SECONDS = 60 -- after the bell, for which nobody rings it again

local function check(name, test)
  return B.named(name, B.action(function(npc) return test(npc) and "success" or "failure" end))
end

-- If the game has put the guard in a squad, `join` leaves it there.
local muster = B.action(function(npc)
  npc:join "garrison"
  local enlisted = npc:board "enlisted" or 0
  npc:set_board("enlisted", enlisted + 1)
  npc.memory.shift = npc.memory.shift or enlisted % 2 * 12
end)

local walk_a_route = B.sequence {
  check("has a route", function(npc) return npc.memory.route end),
  B.patrol { points = "route", wait = 1.5, pace = 0.5 },
}

local keep_watch = B.priority {
  name = "keep watch",
  walk_a_route,
  B.use { tag = "post", patience = 0, pace = 0.5, during = B.guard() },
  B.wander { pace = 0.4, wait = 3 },
}

local function off_duty(name, tag)
  return B.priority { name = name, B.use { tag = tag, patience = 0, pace = 0.5 }, B.wander { pace = 0.3, wait = 6 } }
end

local routine = B.schedule {
  offset = "shift",
  [6] = keep_watch,
  [18.5] = off_duty("supper", "table"),
  [20] = off_duty("sleep", "bed"),
  [4.5] = off_duty("breakfast", "table"),
}

-- Only one guard holds the role, so the rest go straight to the hunt.
local ring_the_bell = B.sequence {
  check("all is quiet", function(npc) return (npc:message "alarm" or math.huge) > QUIET_SECONDS end),
  B.role("runner", B.use { tag = "bell", patience = 0 }),
}

local look_into_it = B.priority { B.notice(), B.search { pace = 0.7 }, B.investigate { pace = 0.6 } }

-- Two attack at a time. Those who see the intruder surround it, and those who do not search.
local hunt = B.priority {
  B.engage(B.chase(), { turn = 4 }),
  B.search(),
  B.surround(),
  B.investigate(),
}

local stand_down = B.sequence { B.action(function(npc) npc:emit "stood_down" end), B.wait(1) }

local AT_EASE = { suspicious = "wary", searching = "wary", alert = "raise the alarm" }

return B.states {
  { name = "muster", muster, on = { success = "calm" } },
  { name = "calm", routine, on = AT_EASE },
  { name = "wary", look_into_it, on = { alert = "raise the alarm", failure = "calm" } },
  { name = "raise the alarm", ring_the_bell, on = { success = "hunt", failure = "hunt" } },
  { name = "hunt", hunt, on = { failure = "stand down" } },
  { name = "stand down", stand_down, on = { success = "calm", spotted = "hunt" } },
  on = { alarm = "hunt" },
}
