/** The median mark of a bag of results, and the student with the best one. */
function summarise(results) {
  var ranked = results.slice().sort(function (a, b) {
    return b.mark - a.mark;
  });
  var middle = (ranked.length - 1) / 2;
  return {
    median: (ranked[Math.floor(middle)].mark + ranked[Math.ceil(middle)].mark) / 2,
    best: ranked[0].student,
  };
}
summarise.outputSchema = "summary:(median:double, best:chararray)";
