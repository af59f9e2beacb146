-- The playground's Lua, with a stand-in for the page. playground/test.js drives the page itself.
if _VERSION ~= "Lua 5.4" then return pending "the playground, which runs on Lua 5.4 alone" end
local manual = require "spec.docs.manual"

describe("the playground #manual", function()
  local sent, stage

  before_each(function()
    sent = {}
    local function send(key, value) sent[key] = value end
    package.loaded.host = { send = send, send_bytes = send, milliseconds = os.clock }
    package.loaded.scene = dofile "playground/lua/scene.lua"
    stage = dofile "playground/lua/stage.lua"
  end)

  after_each(function()
    package.loaded.host, package.loaded.scene = nil, nil
  end)

  for _, path in ipairs(manual.files "playground/examples/*.lua") do
    it("plays " .. path .. ", and reads a mind", function()
      local source = manual.read(path):gsub('"manor.tmx"', '"data/manor.tmx"'):gsub('"level.obj"', '"data/keep.obj"')
      stage.start(0, 0, 0, "local print = function() end " .. source)
      stage.frame(0.1, 0, 0, "paths cones fog")
      local first = table.concat(sent.npcs, " ")
      for _ = 1, 40 do
        stage.frame(0.1, 0, 0, "paths cones fog")
      end
      assert.are_not.equal(first, table.concat(sent.npcs, " "))
      stage.tap(sent.npcs[9], sent.npcs[10], 0)
      stage.frame(0, 0, 0, "")
      assert.matches(": running", sent.mind)
    end)
  end
end)
