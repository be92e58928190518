// Each pointer has one bit more than an address, which tells a full queue from an empty one.
module fifo #(parameter WIDTH = 8, ADDRESS = 4) (
  input  wire             clk, reset_n, push, pop,
  input  wire [WIDTH-1:0] in,
  output wire [WIDTH-1:0] out,
  output wire             full, empty
);
  reg [WIDTH-1:0] words [0:(1 << ADDRESS) - 1];
  reg [ADDRESS:0] head, tail;

  assign empty = head == tail;
  assign full  = (head ^ tail) == 1 << ADDRESS;
  assign out   = words[head[ADDRESS-1:0]];

  always @(posedge clk)
    if (push && !full) words[tail[ADDRESS-1:0]] <= in;

  always @(posedge clk or negedge reset_n)
    if (!reset_n) begin
      head <= 0;
      tail <= 0;
    end else begin
      if (push && !full) tail <= tail + 1;
      if (pop && !empty) head <= head + 1;
    end
endmodule
