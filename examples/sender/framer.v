// A frame is a 0, the word from its lowest bit up, and its parity. Between frames the line is 1.
module framer (
  input  wire       clk, reset_n, ready,
  input  wire [3:0] word,
  output wire       take, busy,
  output reg        line
);
  localparam IDLE = 0, START = 1, DATA = 2, PARITY = 3;
  reg [1:0] state, sent;
  reg [3:0] rest;
  reg       parity;

  assign busy = state != IDLE;
  assign take = ready && !busy;

  always @*
    case (state)
      IDLE:   line = 1;
      START:  line = 0;
      DATA:   line = rest[0];
      PARITY: line = parity;
    endcase

  always @(posedge clk or negedge reset_n)
    if (!reset_n) begin
      state <= IDLE;
      sent  <= 0;
    end else
      case (state)
        IDLE: if (ready) begin
          state  <= START;
          rest   <= word;
          parity <= ^word;
        end
        START: state <= DATA;
        DATA: begin
          rest <= rest >> 1;
          sent <= sent + 1;
          if (sent == 3) state <= PARITY;
        end
        PARITY: state <= IDLE;
      endcase
endmodule
