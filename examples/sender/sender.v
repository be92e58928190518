// Queues four-bit words, and sends each on one wire.
//
//   tcircuit compile examples/sender/sender.v --with examples/sender/fifo.v --with examples/sender/framer.v -o network.v
module sender (
  input  wire       write,
  input  wire [3:0] word,
  input  wire       clk,
  input  wire       reset_n,  // asynchronous
  output wire       full,
  output wire       busy,
  output wire       line
);
  wire [3:0] oldest;
  wire       empty, take;

  fifo #(.WIDTH(4), .ADDRESS(2)) queue (
    .clk(clk), .reset_n(reset_n), .push(write), .in(word), .pop(take), .out(oldest), .full(full), .empty(empty)
  );
  framer frame (.clk(clk), .reset_n(reset_n), .ready(!empty), .word(oldest), .take(take), .busy(busy), .line(line));
endmodule
