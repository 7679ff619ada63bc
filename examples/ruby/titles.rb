require 'pigudf'

class Titles < PigUdf
  # The title as it appears in an address.
  outputSchema "slug:chararray"
  def slug(title)
    title && title.downcase.scan(/[a-z0-9]+/).join('-')
  end
end
