# Comes before Pig's own file on the class path. It loads that file, and mends what fails on JRuby 9.
require 'jruby'

pigs = JRuby.runtime.jruby_class_loader.get_resources('pigudf.rb').to_a.last
eval(pigs.open_stream.to_io.read, TOPLEVEL_BINDING, 'uri:classloader:/pigudf.rb')

# Pig looks for aggregates among all classes, and those that stand for Java packages raise when they are asked.
class ComplexUdfBase
  DESCENDANTS = []

  def self.inherited(descendant)
    super
    DESCENDANTS << descendant
  end

  def self.classes_to_register
    Hash[DESCENDANTS.select { |descendant| descendant < self }.map { |descendant| [descendant.to_s, descendant] }]
  end
end
