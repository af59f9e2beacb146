local child = require "spec.monkey.child"

describe("the monkey #unix", function()
  it("calls every function successfully, and crashes none", function()
    local succeeded, output = child.run "spec/monkey/run.lua 1 3"
    assert.is_true(succeeded, output)
  end)

  it("has arguments only for functions that exist", function()
    local catalogue = require "spec.monkey.catalogue"
    for name in pairs(require "spec.monkey.calls") do
      assert.is_true(catalogue.by_name[name] ~= nil or name == "prowl.zone.bake" or name:find "eometry" ~= nil, name)
    end
  end)
end)
