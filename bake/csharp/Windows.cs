#nullable enable
using System;

namespace Rigtool.Internal
{
    sealed class CancelWindow : Window
    {
        readonly string[] into;

        public CancelWindow(DataValue json) : base(json) => into = json.Strings("into");

        public bool Names(string state) => Array.IndexOf(into, state) >= 0;
    }

    /// <summary>Turns hurtboxes off and then on, by index.</summary>
    sealed class HurtboxSwitch : Window
    {
        public readonly int[] Off, On;

        public HurtboxSwitch(DataValue json, int hurtboxCount) : base(json)
        {
            Off = json.List("off", each => each.Index(hurtboxCount));
            On = json.List("on", each => each.Index(hurtboxCount));
        }
    }
}
